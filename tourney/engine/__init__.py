"""The actors, the broker between them and an algorithm, and the record of a run."""
