import asyncio
import math

import networkx as nx
import numpy as np
import pytest

import tourney
from tourney.core.duel import ANSWERED, IDENTICAL, Duel
from tourney.core.judge import Answer, Judge, Question
from tourney.core.log import MatchLog
from tourney.judges.function import FunctionJudge
from tourney.storage.reading import read_journal

pytestmark = pytest.mark.asyncio
QUICK = {"algorithm": "round-robin", "seed": 1, "deterministic": False}


def graded(a, b, *case):
    return tourney.Judgement(np.float64(0.6 if a > b else 0.4), reason="closer")


@pytest.mark.parametrize("score", [math.nan, True, np.True_, -0.1, 1.1, "first", None])
async def test_a_bad_score_ends_the_run_at_once(score):
    with pytest.raises(tourney.JudgeError, match=r"1 time.*share from 0 to 1"):
        await tourney.winner([1, 2], lambda a, b: tourney.Judgement(score), **QUICK)


@pytest.mark.parametrize("extra", [{"cost": -1}, {"cost": math.inf}, {"cost": True}, {"reason": None}])
async def test_a_bad_cost_or_reason_is_refused(extra):
    with pytest.raises(tourney.JudgeError, match=next(iter(extra))):
        tourney.Judgement(1, **extra)


async def test_a_bare_number_is_an_item():
    assert (await tourney.winner([0.2, 0.9], min, **QUICK)).winner == 0.2
    with pytest.raises(tourney.JudgeError, match=r"Judgement\(share\)"):
        await tourney.winner([1, 2], lambda a, b: 0.7, **QUICK)


async def test_a_judge_of_your_own_has_its_share_checked():
    class Wild(Judge):
        async def __call__(self, question):
            return Answer(7)

    with pytest.raises(tourney.JudgeError, match="The score is 7"):
        await tourney.winner([1, 2], Wild(), **QUICK)


async def test_a_person_may_grade_and_reasons_are_masked(monkeypatch):
    person = tourney.Person()
    run = asyncio.create_task(tourney.winner([1, 2], person, budget=1, algorithm="round-robin"))
    person.answer(await person.next_question(), tourney.Judgement(0.75, "nicer"))
    assert [(duel.score, duel.reason) for duel in (await run).record.log.duels()] == [(0.75, "nicer")]
    monkeypatch.setenv("SOME_API_KEY", key := "made-up-0123456789abcdef")
    result = await tourney.winner([1, 2], lambda a, b: tourney.Judgement(1, f"used {key}"), **QUICK)
    assert all(
        duel.reason.startswith("used") and key not in duel.reason for duel in result.record.log.duels()
    )


@pytest.mark.parametrize(
    ("line", "value", "reason", "cost"),
    [
        ("0.25", 0.25, "before", None),
        ('{"score": "TIE"}', tourney.TIE, "before", None),
        ('{"score": 1, "reason": "mate", "cost": 0.5}', 1, "mate", 0.5),
    ],
)
async def test_a_referee_may_print_a_number_or_json(line, value, reason, cost):
    answer = await tourney.Command(["sh", "-c", 'echo before; echo "$1"', "sh"])(Question(line, "", (), 0))
    assert (answer.value, answer.reason, answer.usage and answer.usage.cost) == (value, reason, cost)


@pytest.mark.parametrize("line", ["2", "nan", "{", '{"score": true}', '{"score": 1, "price": 1}', "{}"])
async def test_a_referee_is_told_what_it_may_print(line):
    with pytest.raises(tourney.JudgeError, match="a number from 0 to 1"):
        await tourney.Command(["sh", "-c", 'echo "$1"', "sh"])(Question(line, "", (), 0))


@pytest.mark.parametrize(
    ("cost", "duels", "total"), [(None, 10, 10), (0, 28, 0), (0.25, 28, 7), (3, 3, 9), (11, 1, 11)]
)
async def test_a_real_cost_is_charged_and_keeps_the_cap_or_says_so(cost, duels, total):
    async def judge(a, b):
        await asyncio.sleep(0)
        return tourney.Judgement(tourney.FIRST, cost=cost)

    budget = tourney.Budget(cost=10, duels=28)
    result = await tourney.winner(range(8), judge, price=1, budget=budget, concurrency=4, **QUICK)
    assert (result.duels, result.cost) == (duels, total)
    assert ("over its cap" in str(result)) == (total > 10)


async def test_an_edge_points_from_the_higher_total():
    log = MatchLog(2)
    log.add_duels(0, 1, [Duel(0, 1, status=ANSWERED, score=score) for score in (0.6, 0.6, 0)])
    edge = {"duels": 3, "wins": 1, "losses": 2, "ties": 0, "score": pytest.approx(1.8)}
    assert list(log.graph("ab").edges(data=True)) == [("b", "a", edge)]


@pytest.mark.parametrize("cases", [None, ["x", "y"]])
async def test_scores_pass_whole_through_journal_history_and_exports(tmp_path, cases):
    path, settings = tmp_path / "run.db", QUICK | {"cases": cases}
    await tourney.winner([1, 2], graded, journal=path, **settings)
    result = await tourney.winner([1, 2, 3], graded, journal=path, **settings)
    assert result.probabilities[2, 0] == pytest.approx(0.6)
    for log in (result.record.log, read_journal(path).record.log):
        assert log.history.shares()[1, 0] == pytest.approx(0.6)
        assert log.by_case()[0].shares()[2, :2] == pytest.approx(0.6)
        assert log.tally().shares()[2, :2] == pytest.approx(0.6)
    wanted = tourney.fit(path, spread=30)
    for number, source in enumerate([result, path, wanted, tmp_path / "0.csv"]):
        for suffix in ("csv", "jsonl"):
            tourney.export(source, out := tmp_path / f"{number}.{suffix}")
            for row, same in zip(tourney.fit(out), wanted, strict=True):
                assert (row.name, row.wins, row.score) == (
                    same.name,
                    same.wins,
                    pytest.approx(same.score, abs=1e-6),
                )
    tourney.export(result, tmp_path / "run.graphml")
    edges = nx.read_graphml(tmp_path / "run.graphml").edges(data=True)
    assert all(a > b and edge["score"] == pytest.approx(0.6 * edge["duels"]) for a, b, edge in edges)


@pytest.mark.parametrize("cell", ["6-4", "0.2", "3", ""])
async def test_another_kind_of_score_column_is_ignored(tmp_path, cell):
    (path := tmp_path / "log.csv").write_text(f"left,right,winner,score\na,b,left,0.9\nb,a,left,{cell}\n")
    standings = tourney.fit(path)
    assert standings.log.tally.graded is None and "Ignored the column 'score'" in standings.notes[0]


def performing(*outputs):
    return [
        tourney.Item(f"item {at}", perform=lambda *case, at=at: outputs[at]) for at in range(len(outputs))
    ]


class Touchy(str):
    __hash__ = str.__hash__

    def __eq__(self, other):
        raise AssertionError


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("x", "x", True),
        (b"x", b"x", True),
        ({"k": [1, None, np.float32(2)]}, {"k": [1, None, np.float32(2)]}, True),
        ("x", "y", False),
        ([1], [True], False),
        ([1], [1, 1], False),
        ([Touchy("x")], [Touchy("x")], False),
    ],
    ids=range(7),
)
async def test_identical_outputs_tie_without_a_call(a, b, same):
    result = await tourney.winner(performing(a, b), lambda a, b: tourney.FIRST, price=1, **QUICK)
    assert {(duel.score, duel.reason) for duel in result.record.log.duels()} == {
        (0.5, IDENTICAL) if same else (1, "")
    }
    assert result.cost == (0 if same else result.duels)


async def test_identical_values_tie_only_before_an_llm():
    items, judge = {"a": "x", "b": "x"}, FunctionJudge(lambda a, b: tourney.FIRST, False)
    assert not (await tourney.winner(items, judge, **QUICK)).judge.ties
    judge.ties_equals = tourney.LLM.ties_equals
    assert (await tourney.winner(items, judge, **QUICK)).judge.ties


@pytest.mark.parametrize("seed", range(3))
async def test_identical_outputs_do_not_vouch_for_a_broken_judge(tmp_path, seed):
    def broken(a, b):
        raise ValueError("down")

    path, settings = tmp_path / "run.db", QUICK | {"seed": seed}
    for _ in range(2):  # the second resumes, with the ties from the journal
        with pytest.raises(tourney.JudgeError, match="down"):
            await tourney.winner(performing(*"xxxy"), broken, retries=0, journal=path, **settings)
    assert all(duel.reason == IDENTICAL for duel in read_journal(path).answers)
