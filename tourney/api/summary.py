"""A result in plain words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tourney.text import counted

if TYPE_CHECKING:
    from tourney.api.result import Result

_MOST_NAMES = 8


def summarise(result: "Result", answer: list[str], n: int) -> Iterator[str]:
    if result.duels and not result.signal:
        yield "No signal: there is too little evidence to tell these duels from coin tosses."
    if result.cycle:
        yield f"There is a cycle: {' > '.join([*result.cycle, result.cycle[0]])}"
    elif result.stopped == "done" or (result.duels and result.stopped != "failed"):
        yield _headline(result, answer)
    yield result.guarantee
    if result.correct is not None and result.duels:
        yield f"By the model's true chances, this answer is {'right' if result.correct else 'wrong'}."
    yield f"{counted(result.duels, 'duel')} among {counted(n, 'item')}, by {result.algorithm}, with seed {result.seed}."


def _headline(result: "Result", answer: list[str]) -> str:
    label = {"top": f"top {len(answer)}", "rank": "ranking"}.get(result.goal, result.goal)
    if result.certified:
        label = f"certified {label}"
    elif result.stopped != "done":
        label = "leader" if result.goal == "winner" else f"{label} so far"
    if result.goal == "probabilities":
        return f"{label.capitalize()} for {counted(len(answer) * (len(answer) - 1) // 2, 'pair')}"
    shown = answer[:_MOST_NAMES] + ["..."] * (len(answer) > _MOST_NAMES)
    return f"{label.capitalize()}: {(' > ' if result.goal == 'rank' else ', ').join(shown)}"
