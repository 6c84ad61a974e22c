"""What the judge was shown in each duel, as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entries:
    """Items and cases are positions in the run's lists. What is not on record is None."""

    values: Mapping[int, Any] = field(default_factory=dict)
    """What the judge sees of an item that does not perform."""
    outputs: Mapping[int, Mapping[int, Any]] = field(default_factory=dict)
    """Of the items that do, by item and then by case."""
    cases: Sequence[Any] = ()

    def text(self, item: int, case: int) -> str | None:
        """The item's output for the case, or else its value."""
        return _text(self.outputs[item].get(case) if item in self.outputs else self.values.get(item))

    def columns(self, case: int) -> dict[str, str]:
        """A case with no columns of its own has one, headed "case"."""
        if case >= len(self.cases):
            return {}
        cells = self.cases[case] if isinstance(self.cases[case], Mapping) else {"case": self.cases[case]}
        return {str(column): _text(cell) or "" for column, cell in cells.items()}


def _text(value: Any) -> str | None:
    return None if value is None else str(value)
