"""Every kind of judge, behind the one protocol of `tourney.engine.judge`."""
