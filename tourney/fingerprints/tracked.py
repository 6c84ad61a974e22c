"""A fingerprint in named parts, so that a change can be named and a judge's own writes left out."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from tourney.errors import TourneyError


class ChangedError(TourneyError):
    """The judge's program, an item or a case changed during the run."""


@dataclass(slots=True, eq=False)
class Tracked:
    """The fingerprint of one judge, item or case.

    Only parts that two fingerprints share are compared, so the presence of a part is covered by another:
    code covers the names that it uses, and a dict its keys.
    """

    parts: dict[str, str] = field(default_factory=dict)
    """A readable name for each part, and its digest at the start of the run."""
    written: set[str] = field(default_factory=set)
    """The parts that the judge was seen to write itself, such as a log or a counter."""

    def differences(self, stored_parts: Mapping[str, str], stored_written: Collection[str]) -> list[str]:
        """The names of the parts that have changed since an earlier run."""
        return [
            name
            for name, now in self.parts.items()
            if stored_parts.get(name, now) != now and name not in self.written and name not in stored_written
        ]


def digest(*data: object) -> str:
    """A short hash of values whose repr is the same in every process."""
    return hashlib.sha256(ascii(data).encode()).hexdigest()[:16]
