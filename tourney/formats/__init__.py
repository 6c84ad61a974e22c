"""Reading and writing users' files."""

from collections.abc import Callable

from tourney.models import Model, kinds


def model_kinds() -> dict[str, Callable[..., Model]]:
    """Every kind of model by name. A kind that can read a file replaces its in-memory namesake."""
    return dict(sorted((kinds() | kinds(__name__)).items()))
