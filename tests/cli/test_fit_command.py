import json

import pytest

from tourney.cli import main
from tourney.cli.options import LOG_COLUMNS
from tourney.formats.logs import OPTIONS


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("x,y,z\n" + "a[/b],NA,left\n" * 10 + "a[/b],NA,right\nNA,007,tie\n")
    return ["fit", str(path), "--first", "x", "--second", "y", "--winner", "z"]


def test_the_table_shows_names_as_typed(log, capsys):
    assert main([*log, "--elo", "--rows", "1"]) == 0
    out = capsys.readouterr().out
    for expected in ("Read 12 rows: 12 used, 0 skipped", "a[/b]", "1266", "first 1 of 3 items"):
        assert expected in out


def test_json_has_every_row(log, capsys):
    assert main([*log, "--json", "--rows", "1"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert {row["name"] for row in report["standings"]} == {"a[/b]", "NA", "007"}
    assert report["standings"][0]["elo"] == pytest.approx(1266, abs=1)


def test_negative_rows_are_refused(log, capsys):
    assert main([*log, "--rows", "-1"]) == 2
    assert "--rows" in capsys.readouterr().err


def test_every_column_has_an_option():
    assert set(LOG_COLUMNS) == set(OPTIONS)
