"""The actors, the broker between them and an algorithm, and the record of a run."""

from tourney.engine import events

__all__ = ["events"]
