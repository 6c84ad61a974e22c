"""Find the best item from noisy pairwise duels, with as few duels as possible."""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
