"""The algorithms of Bhandari's study of PARWiS, and its baselines."""
