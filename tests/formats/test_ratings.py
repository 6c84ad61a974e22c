import gzip

import pytest
import xlwt

from tests.support import DATA, needs_data
from tourney.errors import InputError
from tourney.formats import model_kinds
from tourney.formats.ratings import read_ratings

JESTER = [[3, 1.5, 99, -2, 4, 99], [2, 2.5, 99, 99, 5, 99], [2, 99, 7, 99, 6, 99]]
JESTER_CSV = "".join(",".join(map(str, row)) + "\n" for row in JESTER)


def means(model):
    return dict(zip(model.names, model.scores.tolist(), strict=True))


def test_jester_reads_the_same_plain_gzipped_and_as_a_spreadsheet(tmp_path):
    (tmp_path / "j.csv").write_text(JESTER_CSV)
    (tmp_path / "j.csv.gz").write_bytes(gzip.compress(JESTER_CSV.encode()))
    book = xlwt.Workbook()
    sheet = book.add_sheet("jester")
    for i, row in enumerate(JESTER):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(tmp_path / "j.xls")
    for name in ("j.csv", "j.csv.gz", "j.xls"):
        assert means(read_ratings(tmp_path / name, 3)) == {"Joke 1": 2, "Joke 2": 7, "Joke 4": 5}


@pytest.mark.parametrize(
    ("name", "header", "separator", "movies", "titles"),
    [
        ("ratings.csv", "userId,movieId,rating,timestamp\n", ",", "movies.csv", 'movieId,title\n9,"Up, A"\n'),
        ("ratings.dat", "", "::", "movies.dat", "9::Up, A::Drama|War\n"),
        ("u.data", "", "\t", "u.item", "9|Up, A|1995\n"),
    ],
)
def test_every_movielens_layout(tmp_path, name, header, separator, movies, titles):
    (tmp_path / name).write_text(header + "1,10,4,0\n1,9,2,0\n2,10,5,0\n".replace(",", separator))
    assert read_ratings(tmp_path / name, 2).names == ("Movie 9", "Movie 10")
    (tmp_path / movies).write_text(titles)
    assert means(read_ratings(tmp_path / name, 2)) == {"Up, A": 2, "Movie 10": 4.5}


@pytest.mark.parametrize(
    "text",
    [
        "Tasting notes\n\nitem,rating\na,4.5\nb,-1.25\n",
        "sep=;\nitem;rating\na;4,5\nb;-1,25\n",
        "item;count;mean\na;3;4,5\nb;2;-1,25\n",
        "2;4,5;99,00;-1,25;99,00\n",
    ],
)
def test_titles_and_decimal_commas(tmp_path, text):
    (tmp_path / "r.csv").write_text(text)
    assert read_ratings(tmp_path / "r.csv", 2).scores.tolist() == [4.5, -1.25]


def test_a_shared_title_gets_the_id(tmp_path):
    (tmp_path / "s.csv").write_text("movieId,title,count,mean\n1,Emma,5,3\n2,Emma,4,2\n")
    assert read_ratings(tmp_path / "s.csv", 2).names == ("Emma #1", "Emma #2")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r.csv", None, "eigentaste.berkeley.edu.*grouplens.org"),
        ("r.csv", "a,b\n1,2\n", "not that of a ratings file"),
        ("r.csv", "item,rating\na,1\n", "k is 20, but the file rates 1 item"),
        ("r.csv", "item,rating\na,nan\n", "Item a has the rating 'nan'"),
        ("r.csv", "item,count,mean\na,1,good\n", "Item a has the mean 'good'"),
        ("r.csv", "item,count,mean\na,1,1\na,1,2\n", "listed twice"),
        ("r.csv", "item,rating\na,4,5\nb,3\n", "item a has more cells than the header"),
        ("r.csv", "item;rating\na;1,200\n", "Item a has the rating '1,200'"),
        ("r.csv", "4,1,2,30,4\n", "Joke 3 has the rating 30"),
        ("r.csv.gz", "item,rating\n", "not a whole gzip file"),
        ("r.xls", "item,rating\n", "Save it as CSV"),
    ],
)
def test_mistakes_are_named(tmp_path, name, text, message):
    if text:
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_ratings(tmp_path / name)


def test_the_kind_takes_typed_means():
    build = model_kinds()["ratings"]
    assert build(means=[4, 3], names=["a", "b"]).matrix()[0, 1] == pytest.approx(0.7310586)
    with pytest.raises(InputError, match="either path"):
        build(means=[4, 3], k=1)


@needs_data
@pytest.mark.parametrize(
    ("file", "best", "delta"),
    [
        ("movielens-20m/top20_means.csv", "Shawshank Redemption", 0.000791),
        ("movielens-small/ratings.csv", "Shawshank Redemption", 0.001517),
        ("jester/jester-data-1.csv.gz", "Joke 50", 0.007612),
        ("jester/joke_means.csv", "Joke 50", 0.007612),
    ],
)
def test_the_real_separations(file, best, delta):
    model = read_ratings(DATA / file)
    assert best in model.names[model.order[0]]
    assert round(model.margin(*model.order[:2]) ** 2, 6) == delta


@needs_data
def test_a_random_selection_follows_the_seed():
    jokes = [8, 9, 13, 18, 37, 46, 48, 50, 55, 62, 64, 69, 72, 74, 76, 84, 85, 87, 90, 95]
    model = read_ratings(DATA / "jester/joke_means.csv", select="random", seed=42)
    assert model.names == tuple(f"Joke {joke}" for joke in jokes)
