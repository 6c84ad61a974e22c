"""Find the best item from noisy pairwise duels, with as few duels as possible."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from tourney.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """Import the API on first use, so that `tourney --help` need not wait for numpy."""
        api = importlib.import_module("tourney.api")
        if name != "__all__" and name not in api.__all__:
            raise AttributeError(f"module 'tourney' has no attribute {name!r}")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
