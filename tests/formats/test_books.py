import gzip
from pathlib import Path

import pytest

from tourney.errors import InputError
from tourney.formats.items import read_cases

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
POSITION = "4k3/8/8/8/8/8/4P3/4K3 w - -"


def cases(path, text):
    path.write_text(text, encoding="utf-8")
    return read_cases(path)


@pytest.mark.parametrize(
    "moves",
    [
        "1. e4 e5 2. Nf3",
        "1.e4 1...e5 2.Nf3*",
        "1. e4!? $1 e5$2 2. Nf3 +/- 1/2-1/2",
        "1. e4 { a ( 1-0\n[%clk 0:01] } e5 ; d5 )\n% d4\n2. Nf3 0-1 { over }",
        "1. e4 (1. d4 { ) } d5\n(1... f5 *) 2. c4) 1... e5(1... c5)2. Nf3 1-0",
        "1. e4 e5 2. Nf3 { cut off",
    ],
)
def test_a_game_gives_its_main_line(tmp_path, moves):
    assert cases(tmp_path / "a.pgn", f'[Event "e"]\n\n{moves}\n\n' * 3) == ["e4 e5 Nf3"] * 3


def test_every_kind_of_move_is_kept_in_games_without_tags(tmp_path):
    moves = "O-O 0-0-0+ exd8=Q# Nbd7 R1xa3 Qh4xe1 e7e8q Ng1-f3"
    assert cases(tmp_path / "a.pgn", f"{moves} *\n1. d4 *") == [moves, "d4"]


def test_a_fen_tag_belongs_to_its_own_game(tmp_path):
    tag = f'[FEN "{POSITION} 3 9"]\n'
    assert cases(tmp_path / "a.pgn", f'{tag}9. e4 *\n[Event "e"]\n1. d4 *\n[Event "e"]\n*\n{tag}{tag}') == [
        f"{POSITION} 3 9 moves e4",
        "d4",
        START,
        *[f"{POSITION} 3 9"] * 2,
    ]


@pytest.mark.parametrize(
    ("rest", "counters"),
    [
        ("", "0 1"),
        (";", "0 1"),
        (" 3 9", "3 9"),
        (" 3 9; ce 5;", "3 9"),
        (" bm e4; fmvn 9; hmvc 3;", "3 9"),
        (' c0 "a; hmvc 7";', "0 1"),
    ],
)
def test_an_epd_line_gives_a_full_fen(tmp_path, rest, counters):
    (tmp_path / "a.EPD.gz").write_bytes(gzip.compress(f"# book\r\n\r\n{POSITION}{rest}\r\n".encode()))
    assert read_cases(tmp_path / "a.EPD.gz") == [f"{POSITION} {counters}"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.pgn", "1. e4\nhello *", "Line 2 has 'hello'"),
        ("a.pgn", "1. e4 ) *", r"Line 1 has '\)'"),
        ("a.pgn", '1. e4 (1. d4 *\n[Event "e"]\n1. c4 ) *', "Line 1 has a variation"),
        ("a.pgn", f'[FEN "{POSITION}\n1. e4 *', "broken FEN tag"),
        ("a.pgn", '[FEN "none"]\n*', "FEN tag of game 1"),
        ("a.pgn", "{ nothing }", "lists nothing"),
        ("a.epd", f"{POSITION}\n4k3/8/8 w", "Line 2 .* is not a position"),
    ],
)
def test_a_bad_book_is_refused_with_the_place(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        cases(tmp_path / name, text)


def test_the_example_book_has_no_repeats():
    book = read_cases(Path(__file__).parents[2] / "examples/openings.epd")
    assert len({fen.rsplit(" ", 2)[0] for fen in book}) == len(book) == 500
