"""How a judge, an item and a case are known, so that old answers are never served for changed ones."""

from tourney.fingerprints.code import function_name
from tourney.fingerprints.functions import secrets_of
from tourney.fingerprints.tracked import ChangedError, Tracked
from tourney.fingerprints.watcher import Source, Watcher

__all__ = ["ChangedError", "Source", "Tracked", "Watcher", "function_name", "secrets_of"]
