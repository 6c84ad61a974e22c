"""Pure mathematics on arrays: fits, intervals, tests and stopping rules.

It reads no file and prints nothing, and draws random numbers only from a given generator or a fixed seed.
Of tourney it may use only `errors` and `text`.
"""
