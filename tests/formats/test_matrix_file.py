import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tourney.errors import InputError
from tourney.formats import model_kinds
from tourney.formats.matrix import read_matrix
from tourney.models import kinds

DATA = Path(__file__).parents[3] / "shared" / "data"
P = [[0.5, 0.6, 0.7], [0.4, 0.5, 0.8], [0.3, 0.2, 0.5]]
BARE = "0.5,0.6,0.7\n0.4,0.5,0.8\n0.3,0.2,0.5\n"
ROWS = "NA,0.5,0.6,0.7\n007,0.4,0.5,0.8\nZoë,0.3,0.2,0.5\n"
NAMED = ",NA,007,Zoë\n" + ROWS
NAMES = ("NA", "007", "Zoë")


def read(folder, text, encoding="utf-8"):
    (folder / "m.csv").write_bytes(text.encode(encoding))
    return read_matrix(folder / "m.csv")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (BARE, None),
        ("3\n" + BARE.replace(",", "   "), None),
        (BARE.replace(",", ";").replace(".", ","), None),
        (BARE.replace("0.5", ""), None),
        (BARE.replace("0.5", "-"), None),
        ("50%,60%,70%\n40%,50%,80%\n30%,20%,50%", None),
        (NAMED, NAMES),
        (ROWS, NAMES),
        ("NA,007,Zoë\n" + BARE, NAMES),
        ("NA,007,Zoë\n" + ROWS, NAMES),
        (NAMED.replace(",", "  "), NAMES),
        ("Win rates\n\nmodel" + NAMED.replace("\n", ",\r\n,,,,\r\n") + "From May\n", NAMES),
        (",Zoë,NA,007\nNA,.7,.5,.6\n007,.8,.4,.5\nZoë,.5,.3,.2\n", NAMES),
        (",0,1,2\n0,.5,.6,.7\n1,.4,.5,.8\n2,.3,.2,.5\n", ("0", "1", "2")),
    ],
)
def test_layouts(tmp_path, text, names):
    model = read(tmp_path, text)
    np.testing.assert_allclose(model.matrix(), P)
    assert model.names == names


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert read(tmp_path, "NA\t007\tZoë\n" + BARE.replace(",", "\t"), encoding).names == NAMES


@pytest.mark.parametrize(("text", "n"), [(".5,.5,.5\n" * 3, 3), (",1,0\n0,,1\n1,0,\n", 3), (",.6\n.4,\n", 2)])
def test_chances_are_not_taken_for_names(tmp_path, text, n):
    model = read(tmp_path, text)
    assert (model.n, model.names) == (n, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BARE.replace("0.6", "O.6"), "row 1, column 2 holds 'O.6'"),
        (NAMED.replace("0.8", ""), "'007' against 'Zoë' is empty"),
        (NAMED.replace("0.8", "0.9"), "must sum to 1"),
        (NAMED.replace("Zoë", "Zoe", 1), "'Zoë' has no column"),
        (NAMED.replace("007", "NA"), "both 'NA'"),
        ("0.5,0.6,0.7\n0.4,0.5,0.8\n", "2 rows and 3 columns"),
        (NAMED + "Total,1.2,1.3,2\n", "5 rows and 4 columns"),
        ("4\n" + BARE, "size as 4"),
        ("a\nb\n", "no matrix"),
        (",,\n,,\n", "no matrix"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"m\.csv: .*{message}"):
        read(tmp_path, text)


@pytest.mark.skipif(not DATA.is_dir(), reason="the real data is not beside the repository")
@pytest.mark.parametrize(
    ("name", "skip"),
    [
        ("mslr/MSLR-Informational-CDC.txt", 0),
        ("mslr/MSLR-Nabigational.txt", 0),
        ("mslr/MSLR_Informational_5_Condorcet.txt", 1),
        ("arxiv-rankers/pref_arxiv.txt", 0),
    ],
)
def test_real_matrices(name, skip):
    expected = np.loadtxt(DATA / name, skiprows=skip)
    np.testing.assert_allclose(read_matrix(DATA / name).matrix(), expected, atol=0.0051)


def test_the_matrix_kind_takes_a_file_or_rows(tmp_path):
    build = model_kinds()["matrix"]
    (tmp_path / "m.csv").write_text(BARE)
    assert build(path=tmp_path / "m.csv", names=list("abc")).names == ("a", "b", "c")
    assert build(p=P).n == 3
    with pytest.raises(InputError, match="either path"):
        build()
    assert model_kinds().keys() >= kinds().keys()


def test_listing_kinds_loads_no_slow_library():
    code = "import sys, tourney.formats as f; f.model_kinds(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"duckdb", "charset_normalizer"} & set(loaded.split())


def test_an_accent_may_be_a_character_of_its_own(tmp_path):
    assert read(tmp_path, ",NA,007,Zoe\u0308\n" + ROWS).names == NAMES
