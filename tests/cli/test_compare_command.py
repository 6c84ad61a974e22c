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
    assert "60 distinct cases can usually settle" in err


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


@pytest.mark.parametrize("word", ["nwe.txt", "prompts/new.jinja", "new", "."])
def test_a_misspelt_file_is_not_judged_as_a_text(cli, word):
    status, _, err = cli("compare", "old.txt", word, "--llm", "m")
    assert status == 2
    assert word in err


def test_copies_of_a_case_are_no_further_evidence(cli):
    Path("cases.txt").write_text("same\n" * 60)
    status, out, _ = cli("compare", "old.txt", "new.txt", *JUDGE)
    assert status == 4
    assert "It won 2," in out


def test_better_cannot_be_met_below_zero_elo(cli):
    assert cli("compare", "old.txt", "old.txt", *JUDGE, "--require", "better", "--elo", "-50", "0")[0] == 2


def test_systems_come_from_a_table_of_outputs(cli):
    rows = [f"q{n},short,much longer,x" for n in range(60)]
    Path("outputs.csv").write_text("\n".join(["question,old,new,other", *rows]))
    Path("longer.sh").write_text("[ ${#1} -gt ${#2} ] && echo first || echo second")
    assert cli("compare", "new", "old", "--outputs", "outputs.csv", "--command", "sh longer.sh")[0] == 3
