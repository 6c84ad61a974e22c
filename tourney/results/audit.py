"""What a run's duels say about its judge: whether seats and lengths sway it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from tourney.core.duel import ANSWERED, IDENTICAL, Duel
from tourney.results.record import RunRecord
from tourney.stats.length import Contests, LengthBias, contests, length_bias
from tourney.stats.seats import SeatBias, meetings, seat_bias
from tourney.stats.tally import Tally


class Audit:
    """Each part is worked out on first use."""

    def __init__(self, record: RunRecord, duels: Sequence[Duel]) -> None:
        self.record = record
        self.answered = [duel for duel in duels if duel.status is ANSWERED]
        self.judged = [duel for duel in self.answered if duel.reason != IDENTICAL]

    @cached_property
    def seat(self) -> SeatBias:
        rows = np.array([(duel.first, duel.second, duel.side) for duel in self.judged], dtype=np.int64)
        first, second, sides = rows.reshape(-1, 3).T
        wins, losses, ties = np.eye(3, dtype=np.int64)[sides].T
        tally = Tally(len(self.record.job.names), first, second, wins, losses, ties)
        return seat_bias(tally, meetings(tally, None), None)

    @cached_property
    def swaps(self) -> list[tuple[Duel, Duel]]:
        """For each pair and case that was judged in both seatings, the first duel of each."""
        seatings: dict[tuple[int, int, int], dict[int, Duel]] = defaultdict(dict)
        for duel in self.judged:
            question = (min(duel.first, duel.second), max(duel.first, duel.second), duel.case)
            seatings[question].setdefault(duel.first, duel)
        return [(both[a], both[b]) for (a, b, _), both in seatings.items() if len(both) == 2]

    @property
    def changed(self) -> int:
        """The swaps that changed the verdict, even to or from a tie."""
        return sum({one.side, other.side} not in ({0, 1}, {2}) for one, other in self.swaps)

    @property
    def reversed(self) -> int:
        """The swaps in which the same seat won twice."""
        return sum(one.side == other.side != 2 for one, other in self.swaps)

    @cached_property
    def gaps(self) -> list[tuple[Duel, float]]:
        """The duels between two texts, with the first's length less the second's, over their sum."""
        entries = self.record.entries

        @cache
        def length(item: int, case: int) -> int | None:
            entry = entries.outputs[item].get(case) if item in entries.outputs else entries.values.get(item)
            return len(entry) if isinstance(entry, str) else None

        gaps = []
        for duel in self.answered:
            first, second = length(duel.first, duel.case), length(duel.second, duel.case)
            if first is not None and second is not None:
                gaps.append((duel, (first - second) / (first + second or 1)))
        return gaps

    @property
    def longer_won(self) -> list[bool]:
        """For each duel that had both a winner and a longer text."""
        return [(gap > 0) == (duel.side == 0) for duel, gap in self.gaps if gap and duel.side != 2]

    @cached_property
    def contests(self) -> Contests | None:
        if not self.gaps:
            return None
        first, second, case = np.array([(duel.first, duel.second, duel.case) for duel, _ in self.gaps]).T
        gap, score = np.array([(gap, duel.score) for duel, gap in self.gaps]).T
        return contests(first, second, case, gap, score)

    @cached_property
    def length(self) -> LengthBias | None:
        """None if length cannot be told apart from strength."""
        return length_bias(self.contests) if self.contests else None
