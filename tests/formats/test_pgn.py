import pytest

from tourney.formats.logs import read_log
from tourney.formats.pgn import pgn_rows

TAGS = '[Event "e"]\n[White "a"]\n[Black "b"]\n[Result "1-0"]\n'
ROW = ["a", "b", "1-0"]


@pytest.mark.parametrize(
    "moves",
    [
        "",
        "\n",
        '1. e4 { as in\n\n[White "x"]\n[Black "y"]\n} e5 1-0\n',
        '{ a { b [White "x"] c } 1-0\n',
        '1. e4 ; { [White "x"]\n1-0\n',
        '% { [White "x"]\n1. e4 1-0\n',
        "1. e4 { a ; b\n[%clk 0:01] } 1-0",
        "1. e4 { cut off\n\n",
        "1. e4 { whole } e5 { cut; off",
        "1. e4 { whole } 1-0\ufeff",
    ],
)
def test_whatever_follows_the_tags_each_game_is_read_once(moves):
    assert pgn_rows((TAGS + moves) * 3 + TAGS + "1. e4 { fine } 1-0")[1:] == [ROW] * 4
    assert pgn_rows((TAGS + moves) * 3)[1:] == [ROW] * 3


@pytest.mark.parametrize(
    "line", ["", "; note", "% note", "{ note }", '[Site "open]', r'[Site "C:\"]', '[Site "{"]\n[Site ";"]']
)
def test_a_line_among_the_tags_does_not_split_a_game(line):
    assert pgn_rows(f'[White "a"]\n{line}\n[ Black "b" ] [Result "1-0"]\n{{}}')[1:] == [ROW]


@pytest.mark.parametrize(
    ("written", "name"),
    [(r"a \"b\"] \\", 'a "b"] \\'), ('a "b" c', 'a "b" c'), (r"a\b", r"a\b"), ("{a};", "{a};"), ("?", "")],
)
def test_names(written, name):
    assert pgn_rows(f'[White "{written}"]')[1:] == [[name, "", ""]]


def test_a_game_takes_no_tag_from_the_next():
    assert pgn_rows('[White "a"]\n*\n[Black "b"]\n*')[1:] == [["a", "", ""], ["", "b", ""]]


def test_joined_files_from_windows(tmp_path):
    (tmp_path / "a.pgn").write_text(f"\ufeff% note\n{TAGS}" * 3, encoding="utf-8", newline="\r\n")
    log = read_log(tmp_path / "a.pgn")
    assert (log.names, log.used, log.skipped) == (["a", "b"], 3, 0)
