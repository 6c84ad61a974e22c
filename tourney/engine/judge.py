"""The public path of what a judge of your own subclasses, is asked and returns."""

from tourney.core.judge import Answer, CallError, Judge, Question, Usage, Verdict

__all__ = ["Answer", "CallError", "Judge", "Question", "Usage", "Verdict"]
