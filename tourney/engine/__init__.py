"""Running an algorithm: the broker, the arena that the algorithm sees, and the items as actors.

It may use `core`, `storage` and `results`. It knows no particular algorithm, judge or model, and prints nothing.
"""
