"""A result in plain words."""

from collections.abc import Iterator
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from tourney.api.plan import Plan
from tourney.text import counted

if TYPE_CHECKING:
    from tourney.api.result import Result

_MOST_NAMES = 8


def summarise(result: "Result", plan: Plan, answer: list[str], findings: dict[str, Any]) -> Iterator[str]:
    informed = result.duels or plan.history
    unanswered = result.judge.skipped or result.judge.set_aside
    if (
        informed
        and not result.signal
        and (warning := _no_signal(result, plan, bool(findings.get("unchecked"))))
    ):
        yield warning
    if result.cycle:
        yield f"There is a cycle: {' > '.join([*result.cycle, result.cycle[0]])}"
    elif (result.stopped == "done" and not unanswered) or (informed and result.stopped != "failed"):
        if result.goal == "winner" and findings.get("chances") and not plan.shifted:
            yield _call(result, findings["unchecked"])
        else:
            yield _headline(result, answer, plan.algorithm.open_ended and result.stopped == "budget")
    yield result.guarantee
    if result.correct is not None and result.duels:
        yield f"By the model's true chances, this answer is {'right' if result.correct else 'wrong'}."
    if plan.script and result.absent:
        yield f"Not in the run at its end, so ranked last: {', '.join(result.absent[:_MOST_NAMES])}."
    if result.missed_cues:
        yield f"The run ended before {counted(result.missed_cues, 'event')} of its script."
    if result.judge.repeats_itself:
        yield (
            "The judge repeats itself, as a cached or seeded one does, so each question was then asked only once. "
            "Say so with deterministic=True (--deterministic), and no repeat is paid for."
        )
    if result.set_aside:
        yield _set_aside(result.set_aside, plan)
    if (
        informed
        and unanswered
        and (idle := [row.name for row in result.rows() if not row.wins + row.losses + row.ties])
    ):
        yield f"No verdict was given on {_some(idle)}."
    if plan.store and plan.store.identities.notice:
        yield plan.store.identities.notice
    if report := result.judge.sentence(result.journal_cost):
        yield report
    earlier = f", after {counted(plan.history, 'earlier answer')}" if plan.history else ""
    among = f"{counted(result.duels, 'duel')} among {counted(len(plan.roster), 'item')}{earlier}"
    yield f"{among}, by {result.algorithm}, with seed {result.seed}."


def _set_aside(questions: list[dict[str, Any]], plan: Plan) -> str:
    if plan.cases:
        cases = {
            each["case"]: shorten(str(plan.cases[each["case"]]), 60, placeholder="…") for each in questions
        }
        where = "on " + _some([f"case {case + 1} ({text})" for case, text in sorted(cases.items())])
    else:
        pairs = {" and ".join(sorted((each["first"], each["second"]))) for each in questions}
        where = "between " + _some(sorted(pairs), "; ")
    return (
        f"Set aside: {counted(len(questions), 'question')}, {where}. The first cause: {questions[0]['cause']}"
    )


def _some(names: list[str], separator: str = ", ") -> str:
    return separator.join(names[:_MOST_NAMES] + ["..."] * (len(names) > _MOST_NAMES))


def _no_signal(result: "Result", plan: Plan, unchecked: bool) -> str | None:
    if result.judge.seat_biased and not 0.2 < (rate := result.judge.first_seat_rate or 0) < 0.8:
        return f"No signal: the judge went by seat, and the item shown first won {rate:.0%} of duels."
    if not unchecked:
        return "No signal: there is too little evidence to tell these duels from coin tosses."
    if plan.judge.seat_blind:  # a person's own choices need no check
        return None
    return "No signal can be shown: each answer was taken as final, and none was checked against another."


def _call(result: "Result", unchecked: bool) -> str:
    if unchecked and result.chance == 1:
        return f"Winner: {result.winner_name}"
    chance = f"{min(result.chance, 0.99):.0%}" if result.chance >= 0.01 else "under 1%"
    claim = f"{result.winner_name}, whose chance of being best is {chance}"
    if result.clear:
        return f"Clear winner: {claim}"
    line = f"Too close to call{' from so few duels' * (result.chance >= 0.8)}. Best guess: {claim}"
    rival = next((row for row in result.rows()[1:2] if row.chance >= 0.005), None)
    return f"{line}; then {rival.name}, with {rival.chance:.0%}" if rival else line


def _headline(result: "Result", answer: list[str], used_up: bool) -> str:
    label = {"top": f"top {len(answer)}", "rank": "ranking"}.get(result.goal, result.goal)
    if result.certified:
        label = f"certified {label}"
    elif result.stopped not in ("done", "exhausted") and not used_up:
        label = "leader" if result.goal == "winner" else f"{label} so far"
    if result.goal == "probabilities":
        return f"{label.capitalize()} for {counted(len(answer) * (len(answer) - 1) // 2, 'pair')}"
    return f"{label.capitalize()}: {_some(answer, ' > ' if result.goal == 'rank' else ', ')}"
