"""What a run does and does not guarantee, in words."""

from decimal import ROUND_UP, Context

import numpy as np

from tourney.algorithms.catalog import Promise
from tourney.api.plan import Plan
from tourney.engine.broker import Broker
from tourney.text import counted

_CLAIMS: dict[tuple[Promise | None, str], str] = {
    (Promise.EPSILON, "winner"): "no item beats the winner more than {limit} of the time.",
    (Promise.EPSILON, "top"): "no other item beats one of these more than {limit} of the time.",
    (Promise.EPSILON, "rank"): "no item beats one ranked above it more than {limit} of the time.",
    (Promise.EPSILON, "probabilities"): "every estimate is within {epsilon:g} of the truth.",
    (Promise.EXACT, "winner"): "no item beats the winner more than half of the time.",
    (Promise.BORDA, "winner"): "the winner does best against a random opponent. Another may still beat it.",
    (Promise.BORDA, "top"): "these do best against a random opponent. Others may still beat them.",
}
_ASSUMPTIONS = {
    "WST": "weak stochastic transitivity",
    "MST": "moderate stochastic transitivity",
    "SST": "strong stochastic transitivity",
    "STI": "the stochastic triangle inequality",
}
_ENDINGS = {
    "budget": "The budget ran out first",
    "interrupted": "The run was interrupted",
    "failed": "The run failed",
}
_EXEMPTION = (
    "If you know that failures are unrelated to the outcome, set failures_unrelated (--failures-unrelated)."
)


def assess(plan: Plan, broker: Broker) -> tuple[bool, str]:
    """Whether the answer is certified, and the claim or the reason that there is none."""
    if reason := _shortfall(plan, broker):
        return False, f"No guarantee. {reason}"
    epsilon = plan.parameters.get("epsilon", 0)
    claim = f"With probability at least {_percent(1 - _rounded_up(_risk(plan, broker)))}, "
    claim += _CLAIMS[plan.algorithm.guarantee, plan.settings.goal].format(
        limit=_percent(0.5 + epsilon), epsilon=epsilon
    )
    deterministic, report = broker.questions.deterministic, broker.report()
    if plan.cases:
        claim += f" This covers the {counted(len(plan.cases), 'listed case')} only"
        claim += ", with the one answer that each item gave to each" * plan.roster.performs
        claim += ", as this judge decided them." if deterministic else "."
    conditions = [] if deterministic else ["independent duels"]
    if plan.settings.failures_unrelated and (report.failures or broker.ledger.misses):
        conditions.append("that failed calls are unrelated to who was winning")
    conditions += [f"{_ASSUMPTIONS[name]} ({name})" for name in _assumed(plan, broker)]
    if conditions:
        claim += f" It assumes {', '.join(conditions[:-1])}{' and ' * (len(conditions) > 1)}{conditions[-1]}."
    if broker.questions.repeats.watching and broker.questions.repeats.unchanged and not plan.cases:
        claim += " The judge never changed an answer, so if it is cached, this speaks only of its recorded answers."
    return True, claim


def _shortfall(plan: Plan, broker: Broker) -> str | None:
    algorithm, progress = plan.algorithm, broker.story.progress
    if plan.shifted:
        return "The preferences changed during the run."
    if broker.stopped == "dropped":
        pair = [broker.story.present[item] for item in broker.story.findings["blocked"]]
        a, b = (plan.roster.names[item] for item in pair)
        cause = f"Too many calls about {a!r} and {b!r} failed or were skipped"
        if plan.settings.failures_unrelated or not broker.log.tally().among(np.array(pair)).a.size:
            return f"{cause}."
        return (
            f"{cause}, and each counts against the answer, as it may depend on who was winning. {_EXEMPTION}"
        )
    if broker.reason:
        return broker.reason
    if price := broker.live.dispatcher.limiter.unaffordable:
        return f"The money cap ended the run, as the next call could cost {price:.2g}. Raise it to go on."
    if not algorithm.guarantee and broker.stopped in ("done", "budget"):
        return f"This is the best guess of {algorithm.name} after {counted(broker.ledger.duels, 'duel')}."
    if broker.stopped != "done":
        ending = _ENDINGS[str(broker.stopped)]
        if progress.claims:
            ending += f", with {progress.cleared:,} of {counted(progress.claims, 'pair')} cleared"
        elif broker.story.phase and algorithm.guarantee:
            ending += f" ({broker.story.phase})"
        return f"{ending}. This is the best answer so far."
    for name in _assumed(plan, broker):
        if plan.model and plan.model.properties.get(name) is False:
            return f"{algorithm.name} assumes {_ASSUMPTIONS[name]} ({name}), which this model breaks."
    if plan.settings.delta and _risk(plan, broker) > plan.settings.delta:
        return (
            f"{algorithm.name} may be wrong with chance {_risk(plan, broker):.2g}, more than the δ asked for."
        )
    if not algorithm.counts_drops:
        if missed := broker.ledger.misses:
            return f"{counted(missed, 'question')} got no verdict, which {algorithm.name} cannot allow for."
        if dropped := broker.report().dropped:
            return (
                f"{counted(dropped, 'duel')} had to be tried again, which may favour one side, "
                f"and {algorithm.name} cannot allow for that. {_EXEMPTION}"
            )
    if broker.questions.deterministic and not plan.cases:
        return (
            "The answer is consistent with the recorded answers, but asking this judge again "
            "gives no new evidence. Give cases to certify it."
        )
    if plan.roster.performs and not plan.cases:
        return "Each item performed once, so all its duels judged one answer. Give cases to certify it."
    return None


def _assumed(plan: Plan, broker: Broker) -> tuple[str, ...]:
    assumed: tuple[str, ...] = broker.story.findings.get("assumes", plan.algorithm.assumes)
    return assumed


def _risk(plan: Plan, broker: Broker) -> float:
    """δ, unless the algorithm has a chance of failure of its own."""
    risk: float = broker.story.findings.get("risk", plan.parameters.get("delta", 0))
    return risk if len(plan.roster) > 1 else 0


def _percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def _rounded_up(risk: float) -> float:
    """To two significant digits."""
    return float(Context(prec=2, rounding=ROUND_UP).create_decimal(f"{risk:.12g}"))
