"""A result in plain words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tourney.api.plan import Plan
from tourney.text import counted

if TYPE_CHECKING:
    from tourney.api.result import Result

_MOST_NAMES = 8


def summarise(result: "Result", plan: Plan, answer: list[str], findings: dict[str, Any]) -> Iterator[str]:
    informed = result.duels or plan.history
    if (
        informed
        and not result.signal
        and (warning := _no_signal(result, plan, bool(findings.get("unchecked"))))
    ):
        yield warning
    if result.cycle:
        yield f"There is a cycle: {' > '.join([*result.cycle, result.cycle[0]])}"
    elif result.stopped == "done" or (informed and result.stopped != "failed"):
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
    if report := result.judge.sentence():
        yield report
    earlier = f", after {counted(plan.history, 'earlier answer')}" if plan.history else ""
    among = f"{counted(result.duels, 'duel')} among {counted(len(plan.roster), 'item')}{earlier}"
    yield f"{among}, by {result.algorithm}, with seed {result.seed}."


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
    shown = answer[:_MOST_NAMES] + ["..."] * (len(answer) > _MOST_NAMES)
    return f"{label.capitalize()}: {(' > ' if result.goal == 'rank' else ', ').join(shown)}"
