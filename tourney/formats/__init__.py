"""Reading and writing users' files: items, cases, logs of matches, matrices and ratings.

It turns files into plain data or models, and rows into files. It may use `core`, `stats`, `models` and
`fingerprints`, and reads journals through `storage`. It plays no duel, and knows no result or report.
"""

from collections.abc import Callable

from tourney.models import Model, kinds


def model_kinds() -> dict[str, Callable[..., Model]]:
    """Every kind of model by name. A kind that can read a file replaces its in-memory namesake."""
    return dict(sorted((kinds() | kinds(__name__)).items()))
