"""Getting a duel answered: workers and retries in the dispatcher, and money, rate and time-outs in the limiter.

Only this package calls a judge. It knows nothing of algorithms.
"""
