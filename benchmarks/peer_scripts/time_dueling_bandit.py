"""Milliseconds a run for dueling-bandit's agents, which name a winner after every duel."""

import json
import sys
import time

from dueling_bandit import agents
from dueling_bandit.environment import DuelingBanditEnv
from dueling_bandit.experiments import run_simulation

AGENTS = {
    "parwis": lambda n, seed: agents.PARWiSAgent(n, seed=seed),
    "contextual-parwis": lambda n, seed: agents.ContextualPARWiSAgent(n, 5, seed=seed),
    "double-ts": lambda n, seed: agents.DoubleThompsonSamplingAgent(n, seed=seed),
    "blind": lambda n, seed: agents.RandomPairAgent(n, seed=seed),
}


def milliseconds(algorithm, n, budget, seconds):
    start, runs = time.process_time(), 0
    while time.process_time() - start < seconds:
        world, agent = DuelingBanditEnv.random_bt(n, 5, runs), AGENTS[algorithm](n, runs)
        if algorithm == "contextual-parwis":
            agent.set_features(world.features)
        run_simulation(world, agent, budget)
        runs += 1
    return 1000 * (time.process_time() - start) / runs


print(json.dumps([milliseconds(**case) for case in json.load(sys.stdin)]))
