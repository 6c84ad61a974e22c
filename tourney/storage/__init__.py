"""The journal: its tables, the keys of judges and items, one run's part of it, and migrations.

It stores facts, and never runs anything that a journal names. It may use `core`, `results` and `fingerprints`.
"""
