"""The nouns that every layer shares: items, goals, settings, the duel record, the log and the judge's protocol.

It may use only `stats`. Nothing here calls a judge, opens a file or runs an algorithm.
"""

import lazy_loader  # type: ignore[import-untyped]

__getattr__, __dir__, _ = lazy_loader.attach(__name__, ["events"])  # it is public, as `tourney.events`
