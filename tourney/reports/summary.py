"""A result in plain words."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from tourney.core.goals import Compare, Probabilities, Winner
from tourney.core.state import Ending
from tourney.reports import gate
from tourney.reports.guarantee import guarantee
from tourney.results.conclusion import Conclusion
from tourney.results.record import Resumption
from tourney.text import counted, some


def summarise(result: Conclusion) -> list[str]:
    """The answer, the guarantee, what else a reader must know, and what it took."""
    record = result.record
    if record.format_1_summary:
        return list(record.format_1_summary)
    earlier = f", after {counted(record.journal.history, 'earlier answer')}" if record.journal.history else ""
    among = f"{counted(result.duels, 'duel')} among {counted(len(record.job.names), 'item')}{earlier}"
    effort = f"{among}, by {result.algorithm}, with seed {result.seed}."
    lines = (
        *_answer(result),
        guarantee(record),
        *_notes(result),
        _overspent(result),
        taken_on_trust(record.journal),
        _judge(result),
        effort,
    )
    return [line for line in lines if line]


def _overspent(result: Conclusion) -> str:
    cap = result.record.job.budget.cost
    if cap is None or result.cost <= cap * (1 + 1e-9):
        return ""
    return (
        f"The run cost {result.cost:g}, which is over its cap of {cap:g}. "
        "To keep to a cap, give a price that no call exceeds."
    )


def taken_on_trust(journal: Resumption) -> str:
    if journal.adopted:
        return (
            "This journal is from a release that knew a judge by name alone. Its answers are taken as the "
            "present judge's. If that has changed since, start again with fresh=True (--fresh)."
        )
    if journal.overlooked:
        return f"judge_id says that this is the same judge, despite a change in {some(journal.overlooked)}."
    return ""


def _answer(result: Conclusion) -> Iterator[str]:
    record, judge = result.record, result.judge
    if isinstance(record.job.goal, Compare):
        yield from (gate.headline(record), *gate.figures(record), gate.advice(record))
        return
    informed = result.duels or record.journal.history
    if informed and not result.signal:
        yield _no_signal(result)
    if result.cycle:
        yield f"There is a cycle: {' > '.join([*result.cycle, result.cycle[0]])}"
    elif result.stopped != "failed" and (
        informed or (result.stopped == "done" and not judge.skipped + judge.set_aside)
    ):
        has_chances = record.state.findings.chances and not record.simulation.shifted
        yield _call(result) if isinstance(record.job.goal, Winner) and has_chances else _headline(result)


def _no_signal(result: Conclusion) -> str:
    if result.judge.seat_biased and not 0.2 < (rate := result.judge.first_seat_rate or 0) < 0.8:
        return f"No signal: the judge went by seat, and the item shown first won {rate:.0%} of duels."
    if not result.record.state.findings.unchecked:
        return "No signal: there is too little evidence to tell these duels from coin tosses."
    if result.record.job.by_hand:  # a person's own choices need no check
        return ""
    return "No signal can be shown: each answer was taken as final, and none was checked against another."


def _call(result: Conclusion) -> str:
    if result.record.state.findings.unchecked and result.chance == 1:
        return f"Winner: {result.winner_name}"
    chance = f"{min(result.chance, 0.99):.0%}" if result.chance >= 0.01 else "under 1%"
    claim = f"{result.winner_name}, whose chance of being best is {chance}"
    if result.clear:
        return f"Clear winner: {claim}"
    line = f"Too close to call{' from so few duels' * (result.chance >= 0.8)}. Best guess: {claim}"
    rival = next((row for row in result.rows()[1:2] if row.chance >= 0.005), None)
    return f"{line}; then {rival.name}, with {rival.chance:.0%}" if rival else line


def _headline(result: Conclusion) -> str:
    job = result.record.job
    goal = job.goal.among(len(result.record.state.present))
    label, used_up = goal.label, job.open_ended and result.stopped == "budget"
    if result.certified:
        label = f"certified {label}"
    elif result.stopped not in (Ending.DONE.stopped, Ending.EXHAUSTED.stopped) and not used_up:
        label = "leader" if isinstance(goal, Winner) else f"{label} so far"
    if isinstance(goal, Probabilities):
        return f"{label.capitalize()} for {counted(goal.pairs, 'pair')}"
    names = [job.names[item] for item in result.leaders]
    return f"{label.capitalize()}: {some(names, ' > ' if goal.ordered else ', ')}"


def _notes(result: Conclusion) -> Iterator[str]:
    record = result.record
    if result.correct is not None and result.duels:
        yield f"By the model's true chances, this answer is {'right' if result.correct else 'wrong'}."
    if result.absent:
        yield f"Not in the run at its end, so ranked last: {some(result.absent)}."
    if result.missed_cues:
        yield f"The run ended before {counted(result.missed_cues, 'event')} of its script."
    if record.journal.other_seed:
        yield "This continues the journal's proof, with its seed: a new one would be a second chance to be wrong."
    if result.judge.repeats_itself:
        yield (
            "The judge repeats itself, as a cached or seeded one does, so each question was then asked only once. "
            "Say so with deterministic=True (--deterministic), and no repeat is paid for."
        )
    if result.set_aside:
        yield _set_aside(result, record.job.cases)
    if result.duels and record.unanswered:
        yield f"No verdict was given on {some([record.job.names[item] for item in record.unanswered])}."


def _set_aside(result: Conclusion, cases: Sequence[object]) -> str:
    questions = result.set_aside
    if cases:
        numbers = sorted({each["case"] for each in questions})
        where = "on " + some(
            [f"case {at + 1} ({shorten(str(cases[at]), 60, placeholder='…')})" for at in numbers]
        )
    else:
        pairs = {" and ".join(sorted((each["first"], each["second"]))) for each in questions}
        where = "between " + some(sorted(pairs), "; ")
    return (
        f"Set aside: {counted(len(questions), 'question')}, {where}. The first cause: {questions[0]['cause']}"
    )


def _judge(result: Conclusion) -> str:
    judge, facts = result.judge, []
    if (rate := judge.first_seat_rate) is not None:
        facts.append(
            f"first seat won {rate:.0%}{' (a bias, which random seats turn into noise)' * judge.seat_biased}"
        )
    counts = {
        "ties": judge.ties,
        "skipped": judge.skipped,
        "failed calls": judge.failures,
        "set aside": judge.set_aside,
    }
    facts += [f"{name} {count:,}" for name, count in counts.items() if count]
    if judge.input_tokens or judge.output_tokens:
        facts.append(f"tokens {judge.input_tokens:,} in and {judge.output_tokens:,} out")
    if result.journal_cost > judge.cost:
        facts.append(f"cost {judge.cost:,.4g}, and {result.journal_cost:,.4g} for the whole journal")
    elif judge.cost:
        facts.append(f"cost {judge.cost:,.4g}")
    return f"Judge: {'; '.join(facts)}." if facts else ""
