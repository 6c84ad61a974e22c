import asyncio
import json
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import tourney
from tests.support import edges, frozen, most_failures
from tourney import Budget, Item, Tournament
from tourney.core.judge import Answer, Judge, Usage
from tourney.storage.reading import read_journal

FIXTURES = Path(__file__).parents[1] / "fixtures"


class Seeded(Judge):
    """The larger item wins 70% of duels, as decided by the duel's seed alone."""

    identity = "seeded"

    def __init__(self, before=None):
        self.calls, self.before = [], before

    async def __call__(self, question):
        self.calls.append((question.first, question.second, *question.case, question.seed))
        if self.before:
            await self.before(self)
        larger_wins = question.seed % 10 < 7
        return Answer(
            tourney.FIRST if (question.first > question.second) == larger_wins else tourney.SECOND, "why"
        )


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "run.db"


@pytest.mark.asyncio
@pytest.mark.parametrize("settings", [{"budget": 60}, {"epsilon": 0.1}], ids=str)
async def test_the_same_call_resumes_with_its_seed_and_pays_nothing(journal, settings):
    first = await tourney.winner(range(6), Seeded(), journal=journal, **settings)
    again = await tourney.winner(range(6), judge := Seeded(), journal=journal, **settings)
    assert (judge.calls, again.to_json()) == ([], first.to_json())
    assert edges(await tourney.winner(range(6), Seeded(), seed=first.seed, **settings)) == edges(first)


@pytest.mark.asyncio
@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("algorithm", ["bayesian", "certified", "parwis"])
async def test_a_larger_budget_pays_only_the_difference(journal, algorithm, concurrency):
    judge = Seeded()
    for budget in (21, 50, 30, 130):
        result = await tourney.winner(
            range(9), judge, journal=journal, budget=budget, algorithm=algorithm, concurrency=concurrency
        )
        assert result.duels == budget
    assert len(judge.calls) == 130


def _killed_run(journal, calls, concurrency, moment):
    """Kills itself in the middle of a call, or by a timer wherever it then is."""

    async def note(judge):
        with calls.open("a") as file:
            file.write(json.dumps(judge.calls[-1]) + "\n")
        if len(judge.calls) == moment:
            signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
            signal.setitimer(signal.ITIMER_REAL, random.Random(moment).uniform(1e-5, 5e-4))
        await asyncio.sleep(random.random() / 5000)

    asyncio.run(
        tourney.rank(
            range(10),
            Seeded(note),
            seed=1,
            budget=3000,
            epsilon=0.05,
            concurrency=concurrency,
            journal=journal,
        )
    )


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("concurrency", [1, 8])
def test_fifty_kills_lose_only_the_calls_in_flight(journal, tmp_path, concurrency):
    settings = {"seed": 1, "budget": 3000, "epsilon": 0.05, "concurrency": concurrency}
    unbroken = asyncio.run(tourney.rank(range(10), Seeded(), **settings))
    calls, rng = tmp_path / "calls", random.Random(1)
    for kills in range(1, 51):
        process = multiprocessing.get_context("fork").Process(
            target=_killed_run, args=(journal, calls, concurrency, rng.randint(1, 25))
        )
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        paid = calls.read_text().splitlines()
        assert len(paid) - len(set(paid)) <= kills * concurrency
    resumed = asyncio.run(tourney.rank(range(10), judge := Seeded(), journal=journal, **settings))
    assert (edges(resumed), resumed.to_json()) == (edges(unbroken), unbroken.to_json())
    assert len(set(paid)) + len(judge.calls) <= unbroken.duels + concurrency


@pytest.mark.asyncio
async def test_edits_are_asked_again_and_all_else_is_kept(journal):
    async def asked(items, cases=("x", "y"), revision=""):
        judge = Seeded()
        judge.revision = revision
        await tourney.rank(items, judge, cases=cases, deterministic=True, budget=99, journal=journal)
        return [call[:3] for call in judge.calls]

    assert len(await asked(["a", "b"])) == 4
    assert await asked({"renamed": "b", "too": "a"}) == []
    assert ["c" in call for call in await asked(["a", "b", "c"])] == [True] * 8
    assert ["B" in call for call in await asked(["a", "B"])] == [True] * 4
    assert ["z" in call for call in await asked(["a", "b"], ["x", "z"])] == [True] * 2
    assert len(await asked(["a", "b"], revision="a new rubric")) == 4


@pytest.mark.asyncio
async def test_a_newcomer_among_100_costs_about_ten(journal):
    async def larger(a, b):
        return max(a, b)

    await tourney.rank(range(100), larger, deterministic=True, journal=journal)
    result = await tourney.rank([*range(100), 33.5], larger, deterministic=True, journal=journal)
    assert result.ranking == sorted(result.ranking, reverse=True)
    assert result.duels <= 10


@pytest.mark.asyncio
async def test_history_never_certifies_and_a_reused_seed_plays_new_duels(journal):
    judge = Seeded()
    await tourney.winner(range(4), judge, budget=2000, seed=1, journal=journal)
    result = await tourney.winner(range(4), judge, epsilon=0.05, seed=1, journal=journal)
    assert (result.certified, result.duels >= 3 * 4) == (True, True)
    assert len(set(judge.calls)) == len(judge.calls)
    assert sum(row.wins for row in result.standings) == 2000 + result.duels


@pytest.mark.asyncio
async def test_each_rerun_on_one_journal_keeps_its_own_delta(journal):
    """On this cycle every certificate is wrong. False alarm: one in a million."""
    rng, runs = random.Random(1), 60

    async def cycle(a, b):
        return a if rng.random() < (0.601 if (a - b) % 3 == 1 else 0.399) else b

    results = [
        await tourney.winner(range(3), cycle, epsilon=0.1, seed=seed, journal=journal, budget=500)
        for seed in range(runs)
    ]
    assert sum(result.certified for result in results) <= most_failures(runs, 0.1)


@pytest.mark.asyncio
async def test_a_frozen_judge_is_asked_nothing_twice_across_runs(journal):
    calls = []
    judge = frozen(lambda a, b: 0.5 + 0.1 * (a - b), calls=calls)
    for settings in ({"budget": 30}, {"epsilon": 0.05}, {"budget": 90}, {"algorithm": "knockout"}):
        await tourney.winner(
            range(4), judge, cases=range(20), deterministic=True, journal=journal, **settings
        )
    assert len(calls) == len(set(calls))


@pytest.mark.asyncio
async def test_a_resumed_run_uses_a_seat_blind_answer_from_a_later_run(journal):
    judge = Seeded()
    judge.seat_blind = judge.deterministic = True
    for settings in ({"budget": 1}, {"algorithm": "round-robin"}, {"budget": 9}):
        await tourney.rank(range(4), judge, journal=journal, **settings)
    assert len(judge.calls) == 6


@pytest.mark.asyncio
async def test_a_failed_call_is_asked_again_and_the_rest_are_not(journal):
    async def fail_at_ten(judge):
        if len(judge.calls) >= 10:
            raise OSError("gone")

    with pytest.raises(tourney.JudgeError):
        await tourney.winner(range(6), broken := Seeded(fail_at_ten), journal=journal, retries=0)
    await tourney.winner(range(6), judge := Seeded(), journal=journal)
    assert (judge.calls[0], len(judge.calls)) == (broken.calls[9], 24 - 9)


@pytest.mark.asyncio
async def test_undo_refunds_and_asks_again(journal):
    await tourney.winner(range(6), first := Seeded(), journal=journal)
    assert [tourney.undo(journal) for _ in range(3)] == [True] * 3
    await tourney.winner(range(6), judge := Seeded(), journal=journal)
    assert judge.calls == first.calls[-3:]


@pytest.mark.asyncio
async def test_performances_and_money_survive_a_resume(journal):
    performed = []

    def perform_as(factor):
        return Item(factor, perform=lambda case: performed.append((factor, case)) or factor * case)

    for cost in (1.0, 2.0):
        settings = {"cases": [1, 2], "price": 0.1, "journal": journal}
        result = await tourney.winner(
            map(perform_as, (1, 2, 3)), judge := Seeded(), budget=Budget(99, cost=cost), **settings
        )
        assert (len(judge.calls), result.cost, result.stopped) == (10, pytest.approx(cost), "budget")
    assert len(performed) == len(set(performed))


@pytest.mark.asyncio
async def test_a_preview_shows_the_next_question_and_writes_nothing(journal):
    judge = Seeded()
    preview = await tourney.preview(range(6), judge, journal=journal, price=0.5)
    assert (judge.calls, journal.exists(), preview.duels, preview.cost) == ([], False, (24, 24), (12, 12))
    await tourney.winner(range(6), judge, journal=journal, seed=preview.seed)
    assert preview.question == "seeded({}, {})".format(*judge.calls[0])
    before = journal.read_bytes()
    assert (await tourney.preview(range(6), judge, journal=journal)).question is None
    assert journal.read_bytes() == before


def with_sql(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: None, "judge has changed"),
        (lambda path: with_sql(path, "PRAGMA user_version = 99"), "format 99"),
        (lambda path: path.write_text("name,score\n" * 50), "not a tourney journal"),
        (lambda path: path.write_text("x"), "not a tourney journal"),
        (lambda path: path.unlink() or with_sql(path, "CREATE TABLE mine (x)"), "not a tourney journal"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_and_left_alone(journal, spoil, message):
    asyncio.run(tourney.winner(range(3), Seeded(), journal=journal))
    spoil(journal)
    before = journal.read_bytes()
    with pytest.raises(tourney.InputError, match=message):
        Tournament(range(3), max, journal=journal)
    assert journal.read_bytes() == before


def test_a_second_writer_is_refused_until_the_first_lets_go(journal):
    first = Tournament(range(3), Seeded(), journal=journal)
    with pytest.raises(tourney.InputError, match="another run is using"):
        Tournament(range(3), Seeded(), journal=journal)
    first.close()
    Tournament(range(3), Seeded(), journal=journal).close()


def test_an_opaque_item_needs_a_key(journal):
    with pytest.raises(tourney.InputError, match="key="):
        Tournament([object(), object()], Seeded(), journal=journal)
    Tournament([Item(object(), key="a"), Item(object(), key="b")], Seeded(), journal=journal).close()


@pytest.mark.asyncio
async def test_a_full_disk_stops_the_run_and_keeps_what_was_stored(journal):
    run = Tournament(range(6), judge := Seeded(), journal=journal, budget=1000, algorithm="random")
    run._plan.store.journal.query("PRAGMA max_page_count = 12")
    with pytest.raises(tourney.JournalError, match="disk is full") as caught:
        await run.run()
    assert caught.value.partial.duels == len(judge.calls) < 1000
    await tourney.winner(range(6), judge, journal=journal, budget=1000, algorithm="random")
    assert len(judge.calls) == 1001


@pytest.mark.asyncio
async def test_a_format_1_journal_opens_whole(journal):
    """Never regenerate this fixture. It holds 12 answers about a, b and c on the cases x and y, and 6 performances."""
    shutil.copy(FIXTURES / "journal-format-1.db", journal)
    items = [Item(name, perform=str.upper) for name in "abc"]
    result = await tourney.rank(
        items, judge := Seeded(), cases=["x", "y"], deterministic=True, budget=99, journal=journal
    )
    assert (judge.calls, sum(row.wins for row in result.standings)) == ([], 12)
    record, answers = read_journal(FIXTURES / "journal-format-1.db")
    assert (record.job.names, len(answers), len(record.log)) == (["a", "b", "c"], 12, 12)
    assert (record.ending.stopped, record.log.reasons[11], record.state.proposal) == (
        "exhausted",
        "why",
        [1, 0, 2],
    )
    assert tourney.Replay(FIXTURES / "journal-format-1.db").summary()[1] == "Ranking: b > a > c"


@pytest.mark.asyncio
@pytest.mark.parametrize(
    "players", [(range(5), Seeded()), (tourney.models.Constant(5),)], ids=["judge", "model"]
)
async def test_a_recording_holds_the_runs_events(journal, players):
    async with Tournament(*players, epsilon=0.1, journal=journal) as run:
        seen = [event async for event in run.events()]
    replayed = read_journal(journal).record.log.follow()
    assert [next(replayed) for _ in seen] == seen


@pytest.mark.asyncio
async def test_performers_from_one_factory_keep_their_own_answers(journal):
    def performing(name, level):
        return Item(None, name=name, perform=lambda case: level)

    items = [performing("weak", 1), performing("strong", 2)]
    for order in (items, items[::-1]):
        assert (
            await tourney.winner(order, lambda a, b, case: max(a, b), cases=[0], journal=journal)
        ).winner_name == "strong"


@pytest.mark.asyncio
async def test_a_flat_price_holds_for_a_judge_that_counts_only_tokens():
    class Counting(Judge):
        async def __call__(self, question):
            return Answer(tourney.FIRST, usage=Usage(0, 10, 10))

    result = await tourney.winner(range(9), Counting(), price=0.01, budget=Budget(100, cost=0.05))
    assert (result.duels, result.judge.input_tokens) == (5, 50)
    assert "money cap ended the run" in result.guarantee
