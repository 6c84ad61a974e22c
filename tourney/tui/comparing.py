"""Where a comparison of a candidate with its baseline stands, for the stage and the header."""

from tourney.core.events import Compared
from tourney.results.snapshot import Snapshot

BASELINE, CANDIDATE = 0, 1
_NOTICES_BACK = 2_000


def latest(now: Snapshot) -> Compared | None:
    recent = (now.log.notices[index] for index in range(now.notice_count)[: -_NOTICES_BACK - 1 : -1])
    return next((notice for notice in recent if isinstance(notice, Compared)), None)


def standing(event: Compared) -> float:
    """Both kinds of evidence as one height, which is 1 only on a pass and -1 only on a fail.

    Between the bounds both can grow, so their difference is taken as a share of what the weaker still lacks.
    """
    passing, failing = (min(max(each, 0.0), 1.0) for each in (event.passing, event.failing))
    if passing == failing:
        return passing // 1
    return (passing - failing) / (1 - min(passing, failing))


def leaning(event: Compared) -> tuple[str, float]:
    """The nearer outcome, "pass" or "fail", and how much of the way to it the evidence has gone."""
    height = standing(event)
    return "pass" if height >= 0 else "fail", abs(height)
