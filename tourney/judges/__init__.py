"""Every kind of judge, behind the one protocol of `tourney.core.judge`.

A new kind is a module here, its keys in `options.py`, and a line in `build.py`. A judge makes one try at one question:
retries, time-outs and money are the engine's business, and it never sees the run.
"""
