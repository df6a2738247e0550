from mcframe.plugin import Algorithm, Option, PolicyType, Table, VisitStrategy, hookimpl

MCFRAME_CONTRACT = 1


def learn(run, best_return, floor):
    g = 0.0
    for t in reversed(range(run.rollout())):
        g = run.gamma * g + run.rewards[t]
        state, action = run.states[t], run.actions[t]
        best_return[state, action] = max(best_return[state, action], g, floor)
        if run.is_sample[t]:
            run.average(t, best_return[state, action])
    run.improve()


def choose(probabilities, best, progress):
    probabilities[:] = (1 - progress) / len(probabilities)
    probabilities[best] += progress


def mark(is_sample, keys, episode, last_seen):
    for t in reversed(range(len(keys))):
        is_sample[t] = last_seen[keys[t]] != episode
        last_seen[keys[t]] = episode


@hookimpl
def mcframe_plugins():
    options = [Option("floor", -9.0, "The least return that counts.", high=0)]
    tables = [Table("best_return", "pair", -99.0)]
    return [
        Algorithm("hopeful", learn, options=options, tables=tables, policy="linear", visit="last"),
        PolicyType("linear", choose),
        VisitStrategy("last", mark, tables=[Table("last_seen", "key", -1)]),
    ]
