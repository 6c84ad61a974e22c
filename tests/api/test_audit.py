"""The audit of a journal's judge, and its agreement with other verdicts."""

import asyncio
import json
import random
from pathlib import Path
from typing import Any

import pytest

import tourney
from tourney.cli import main
from tourney.errors import InputError
from tourney.reports.audit import audit_section
from tourney.storage.reading import read_journal


def longer(a: str, b: str, case: Any) -> str:
    return max(a, b, key=len)


@pytest.fixture
def journal(tmp_path: Path) -> Path:
    sizes = iter(random.Random(0).sample(range(1, 500), 120))
    rows = [f"{case},Question {case}?,{name},{name * next(sizes)}" for case in range(40) for name in "xyz"]
    (tmp_path / "outputs.csv").write_text("\n".join(["case,question,system,output", *rows]))
    items, cases = tourney.read_outputs(tmp_path / "outputs.csv")
    asyncio.run(tourney.rank(items, longer, cases=cases, budget=200, seed=1, journal=tmp_path / "run.db"))
    return tmp_path / "run.db"


def test_a_judge_that_goes_by_length_is_named(journal: Path) -> None:
    [warning] = tourney.fit(journal).warnings
    assert "favours the longer output" in warning
    section = str(list(audit_section(*read_journal(journal))))
    assert "The first seat won" in section
    assert "Equal length" in section


@pytest.mark.parametrize("label", ["{}", "Question {}?"])
def test_agreement_equals_a_direct_count(
    journal: Path, label: str, capsys: pytest.CaptureFixture[str]
) -> None:
    record, duels = read_journal(journal)
    names = record.job.names
    winners = {
        (duel.case, *sorted((names[duel.first], names[duel.second]))): names[
            (duel.first, duel.second)[duel.side]
        ]
        for duel in duels
    }
    rows = [f"{label.format(case)},{b},{a},second" for case, a, b in winners]
    other = journal.with_name("people.csv")
    other.write_text("\n".join(["case,first,second,verdict", *rows, "unknown,x,y,tie"]))
    main(["fit", str(journal), "--against", str(other), "--json"])
    found = json.loads(capsys.readouterr().out)["agreement"]
    agreed = sum(winner == a for (_, a, _), winner in winners.items())
    assert (found["questions"], found["agreed"], found["only_theirs"]) == (len(winners), agreed, 1)
    assert found["kappa"]["value"] == pytest.approx(0)
    assert sum(pair["disagreed"] for pair in found["pairs"]) == len(winners) - agreed


def test_a_journal_agrees_with_itself(journal: Path) -> None:
    found = tourney.fit(journal, against=journal).agreement
    assert found
    assert found.kappa
    assert found.kappa.low < found.kappa.value == 1


def test_a_log_of_other_questions_is_refused(journal: Path) -> None:
    other = journal.with_name("people.csv")
    for row, message in [("none,x,y,tie", "No case"), ("1,p,q,tie", "shares no question")]:
        other.write_text(f"case,first,second,verdict\n{row}\n")
        with pytest.raises(InputError, match=message):
            tourney.fit(journal, against=other)
    with pytest.raises(InputError, match="Only a journal"):
        tourney.fit(other, against=journal)
