"""The plugins and the simulator that the tests' playgrounds are started with."""

NAME = "<img src=x onerror=faults.push(1)>"
STUCK = f"""
from mcframe.plugin import Algorithm, Option, hookimpl

def stuck(run, patience):
    while patience:
        pass
    run.rollout()

@hookimpl
def mcframe_plugins():
    option = Option("patience", 1, "{NAME}", low=0)
    return [Algorithm("stuck", stuck, "{NAME}", options=[option], compiled=False)]
"""
PLUGIN = """from mcframe.plugin import Algorithm, hookimpl

def mine(run):
    run.rollout()
    {line}

@hookimpl
def mcframe_plugins():
    return [Algorithm("mine", mine, "Mine.", compiled=False)]
"""
# Random play seldom gets far, so the run meets states that the page didn't have.
LADDER = """import mcframe

def step(state, action, rng):
    rung, height = state
    rung = min(rung + 1, 40) if action == rung * 7 // 3 % 3 else 0
    return (rung, rng.random()), float(rung > 0)

def world():
    return mcframe.Simulator(step, actions=[0, 1, 2], start=(0, 0.5), gamma=0.5)
"""
