from mcframe.plugin import Algorithm, Metric, Option, PolicyType, Table, hookimpl

MCFRAME_CONTRACT = 3


def learn(run, tried):
    g = 0.0
    for t in reversed(range(run.rollout())):
        g = run.gamma * g + run.rewards[t]
        tried[run.states[t]] += 1
        run.average(t, g)
        run.nudge(run.states[t], run.actions[t], 0.01)
    run.improve()


def predict(run, rate):
    state = run.begin()
    while not run.over:
        reward, after = run.step(run.act(state))
        later = 0.0 if run.ended else run.v[after]
        run.v[state] += rate * (reward + run.gamma * later - run.v[state])
        state = after


def choose(probabilities, best, state, rng, tried):
    epsilon = rng.random() / (1 + 0.01 * tried[state])
    probabilities[:] = epsilon / len(probabilities)
    probabilities[best] += 1 - epsilon


def seen(snapshot, exact):
    return snapshot.visits[exact.states].any(axis=1).mean()


@hookimpl
def mcframe_plugins():
    tables, rate = [Table("tried", "state", 0)], Option("rate", 0.1, "The step size.")
    return [
        Algorithm("nudging", learn, tables=tables, policy="moody", visit=None),
        Algorithm("guessing", predict, options=[rate], visit=None, control=False),
        PolicyType("moody", choose, tables=tables),
        Metric("seen", seen, "The share of states with a sample", better="more"),
    ]
