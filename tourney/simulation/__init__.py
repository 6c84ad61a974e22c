"""Runs on a model: whole matches drawn at once, scripts, the virtual clock, and marks against the truth.

It plugs into the engine through one adapter. The engine and the algorithms know nothing of it.
"""
