import json
from pathlib import Path

import pytest

from tests.judges.chat_server import ChatServer, parts

BIGGER_FILE = """
echo call >> calls
a=$(wc -c < "${1%%:*}"); b=$(wc -c < "${2%%:*}")
if [ $a -gt $b ]; then echo first; elif [ $a -lt $b ]; then echo second; else echo tie; fi
"""
JUDGE = ["--command", "sh referee.sh", "--cases", "cases.txt"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("referee.sh").write_text(BIGGER_FILE)
    Path("cases.txt").write_text("\n".join(f"case {n}" for n in range(60)))
    Path("old.txt").write_text("short")
    Path("new.txt").write_text("much longer")


@pytest.mark.parametrize(
    ("words", "code", "headline"),
    [
        (["old.txt", "new.txt"], 0, "Pass: new.txt is no worse than old.txt"),
        (["old.txt", "new.txt", "--elo", "-20", "80"], 0, "Pass: new.txt"),
        (["new.txt", "old.txt"], 3, "Fail: old.txt is worse than new.txt"),
        (["old.txt", "new.txt", "--budget", "4"], 4, "Undecided: new.txt against old.txt"),
        (["old.txt", "old.txt", "--require", "better"], 3, "Fail: candidate does not beat baseline"),
        (["old.txt", "new.txt", "--markdown"], 0, "### Pass: new.txt"),
    ],
)
def test_each_outcome_has_its_exit_code(cli, words, code, headline):
    status, out, err = cli("compare", *words, *JUDGE)
    assert status == code
    assert out.startswith(headline)
    assert "60 cases can usually settle" in err


@pytest.mark.parametrize("suffix", ["", ":depth=6"])
def test_a_rebuilt_candidate_is_judged_again(cli, suffix):
    words = ["compare", f"old.txt{suffix}", f"new.txt{suffix}", *JUDGE, "--json"]
    assert json.loads(cli(*words)[1])["outcome"] == "pass"
    calls = Path("calls").read_text()
    assert cli(*words)[0] == 0
    assert Path("calls").read_text() == calls
    Path("new.txt").write_text("x")
    assert json.loads(cli(*words)[1])["outcome"] == "fail"


def test_a_language_model_reads_a_file_and_takes_other_words_as_text(cli):
    with ChatServer() as server:
        cli("compare", "old.txt", "a plain text", "--llm", "m", "--base-url", server.url, "--budget", 2)
    assert {*parts(server.calls[0].body).values()} >= {"short", "a plain text"}


def test_a_misspelt_file_is_not_judged_as_a_text(cli):
    status, _, err = cli("compare", "old.txt", "nwe.txt", "--llm", "m")
    assert status == 2
    assert "nwe.txt" in err
