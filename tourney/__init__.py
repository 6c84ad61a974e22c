"""Find the best item from noisy pairwise duels, with as few duels as possible."""

__version__ = "0.1.0"
