"""What a run does and does not guarantee, in words."""

from tourney.api.plan import Plan
from tourney.engine.broker import Broker
from tourney.text import counted

_ASSUMPTIONS = {
    "SST": "strong stochastic transitivity",
    "STI": "the stochastic triangle inequality",
}
_ENDINGS = {
    "budget": "The budget ran out first",
    "interrupted": "The run was interrupted",
    "failed": "The run failed",
}


def assess(plan: Plan, broker: Broker) -> tuple[bool, str]:
    """Whether the answer is certified, and the claim or the reason that there is none."""
    if reason := _shortfall(plan, broker):
        return False, f"No guarantee. {reason}"
    parameters = plan.parameters
    claim = plan.algorithm.guarantee.format(
        confidence=_percent(1 - parameters.get("delta", 0)),
        limit=_percent(0.5 + parameters.get("epsilon", 0)),
    )
    if plan.cases:
        claim += f" This covers the {counted(len(plan.cases), 'listed case')} only"
        claim += ", with the one answer that each item gave to each" * plan.roster.performs
        claim += ", as this judge decided them." if plan.deterministic else "."
    conditions = [] if plan.deterministic else ["independent duels"]
    conditions += [f"{_ASSUMPTIONS[name]} ({name})" for name in plan.algorithm.assumes]
    if conditions:
        claim += f" It assumes {' and '.join(conditions)}."
    return True, claim


def _shortfall(plan: Plan, broker: Broker) -> str | None:
    algorithm, progress = plan.algorithm, broker.story.progress
    if broker.reason:
        return broker.reason
    if not algorithm.guarantee and broker.stopped in ("done", "budget"):
        return f"This is the best guess of {algorithm.name} after {counted(broker.ledger.duels, 'duel')}."
    if broker.stopped != "done":
        reached = f", with {progress.cleared:,} of {counted(progress.claims, 'pair')} cleared"
        ending = _ENDINGS[str(broker.stopped)] + (reached if progress.claims else "")
        return f"{ending}. This is the best answer so far."
    if plan.deterministic and not plan.cases:
        return (
            "The answer is consistent with the recorded answers, but asking this judge again "
            "gives no new evidence. Give cases to certify it."
        )
    if plan.roster.performs and not plan.cases:
        return "Each item performed once, so all its duels judged one answer. Give cases to certify it."
    return None


def _percent(share: float) -> str:
    return f"{100 * share:.10g}%"
