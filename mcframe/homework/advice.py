"""What to look for in one's code, for each mistake that needs no numbers to explain."""

from collections.abc import Sequence

from mcframe.homework.mark import Cause
from mcframe.messages import Message, translatable

ADVICE = {
    "late-reward": translatable(
        "Every value is γ times the right one, so the first reward is discounted too. Look for "
        "G = γ·(G + r), or for powers of γ that start at 1 and not at 0."
    ),
    "forward-returns": translatable(
        "The returns are summed from the first step on. G = γ·G + r is right only from an "
        "episode's last step back to its first."
    ),
    "shifted-reward": translatable(
        "Each step is paid the reward of the step before or after it. Check the index: the reward "
        "that follows an action is the first term of that action's return."
    ),
    "last-visit": translatable(
        "Each episode's last visit is averaged, and not its first. A set of seen pairs that is "
        "filled in the backward pass does that. Test whether the pair occurs earlier in the "
        "episode."
    ),
    "sums": translatable(
        "The table holds the sums of the returns. Divide each by the number of its returns."
    ),
    "stale-counts": translatable(
        "The returns of all batches are averaged together. MC Basic evaluates one policy at a "
        "time, so clear the sums and the counts before each batch."
    ),
    "argmin": translatable(
        "The policy takes the action with the least value. Look for argmin or min where argmax is "
        "meant, or for a comparison the wrong way round."
    ),
    "wrong-table": translatable(
        "No right learner gets this table from these episodes, and no known mistake does. Check "
        "that the log has just the episodes that it learned from (env.close() writes the last "
        "one), and that all entries start at one number. Then follow the entry below by hand."
    ),
    "uniform": translatable(
        "These are the values of the uniformly random policy, so episodes never followed a better "
        "one. Check that the policy is improved, and that the next episode uses it."
    ),
    "transposed": translatable(
        "Rows and columns are swapped. Look for Q[x, y] where Q[row, column] is meant, or for "
        "states numbered down the columns."
    ),
    "flipped": translatable(
        "The rows count from the bottom, and this world's count from the top. Look for a y that "
        "grows upward."
    ),
}


def cause(code: str) -> Cause:
    return Cause(code, Message(ADVICE[code]))


def wrong_gamma(gamma: float, right: float) -> Cause:
    advice = Message(
        "It fits γ = {gamma:g}, and this world has γ = {right:g}. Check the discount, and that "
        "each step applies it once: G = r + γ·G.",
        gamma=gamma,
        right=right,
    )
    return Cause("gamma", advice)


def wrong_order(names: list[str], right: Sequence[str]) -> Cause:
    advice = Message(
        "The actions are in the order {order}, and this world's are {right}. Check which move "
        "each action number makes, or grade with --actions {flag}.",
        order=names,
        right=list(right),
        flag=",".join(names),
    )
    return Cause("action-order", advice)


def wrong_length(length: int, right: int | None) -> Cause:
    advice = Message(
        "It fits episodes that are cut after {length:step|steps}, so later rewards are missing. "
        "Make episodes longer. If the exercise cuts them there, grade with --length {length}.",
        length=length,
    )
    if right:
        advice = Message(
            "It fits episodes that are cut after {length:step|steps}, and the exercise cuts them "
            "after {right:,}. Check the bound of the loop that makes an episode.",
            length=length,
            right=right,
        )
    return Cause("truncated", advice)


def wrong_epsilon(epsilon: float, right: float | None, code: str = "wrong-epsilon") -> Cause:
    if right:
        template = translatable(
            "It fits ε near {epsilon:g}, and the exercise has ε = {right:g}. Check ε, and that a "
            "random action is drawn from all the actions, the greedy one too."
        )
        return Cause(code, Message(template, epsilon=epsilon, right=right))
    if not epsilon:
        return Cause(code, Message("Every action is greedy, and MC ε-Greedy must explore."))
    advice = Message(
        "It fits a policy that still explores, with ε near {epsilon:g}. Let ε fall to 0 or use "
        "exploring starts. If it is meant to explore, grade with --epsilon {epsilon:g}.",
        epsilon=epsilon,
    )
    return Cause(code, advice)
