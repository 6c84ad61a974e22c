"""The record of a run, and what follows from it: standings, the answer's order, snapshots.

Everything here is a function of a `RunRecord`, whether that comes from a live run or a journal.
It cannot reach the engine.
"""
