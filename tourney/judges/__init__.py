"""Every kind of judge, behind the one protocol of `tourney.core.judge`."""
