"""The examples of Zhao's chapter 5, each as a world, settings and a painted initial policy."""

from typing import Any

from mcframe.messages import words
from mcframe.play.requests import Sheet
from mcframe.worlds.grid import ACTION_SIGNS
from mcframe.worlds.language.parsing import shipped_worlds
from mcframe.worlds.language.source import read_text

COIN = "gamma 0\nstates coin\ncoin flip -> coin 0.5 reward 1, coin 0.5 reward -1\n"
FIRST_POLICY = "^v>", ">vv", ">>o"
OPTIMAL_POLICY = ">>>>v", "^^>>v", "^<v>v", "^>o<v", "^>^<<"


def examples() -> list[dict[str, Any]]:
    small, large, mild = (
        read_text(shipped_worlds()[name]) for name in ("book-3x3", "book-5x5", "book-5x5-mild")
    )
    # The printed values of 5.6 and 5.7 come out only if a bump pays both penalties.
    both = large.replace("boundary -1", "boundary -1 plus tile")
    soft = "algo=basic policy=epsilon epsilon.epsilon=0.5 length=100 basic.rollouts=1000"
    return [
        _example(
            "5.2",
            words("The mean of a coin"),
            words(
                "Each episode is one flip, which pays 1 or −1. Step shows each new mean. Learn "
                "makes 200 flips, and q nears 0."
            ),
            COIN,
            "algo=egreedy length=1 episodes=200",
        ),
        _example(
            "5.3",
            words("MC Basic, by hand"),
            words(
                "Step through an episode, or press Improve to fill the batch. Under the book's "
                "first policy q(s1,·) is −10, 7.29, 7.29, −10, −9. One more Step improves s1 "
                "and s3."
            ),
            small,
            "algo=basic length=100 basic.rollouts=1",
            FIRST_POLICY,
        ),
        _example(
            "5.4",
            words("The length of episodes"),
            words(
                "Learn, and then try another --length under Method. The bottom-left cell is worth "
                "0 until the length is 15, and the policy is optimal at 30."
            ),
            large,
            "algo=basic length=4 basic.rollouts=1",
        ),
        _example(
            "5.5",
            words("One long episode"),
            words(
                "Each Improve plays an episode of a million steps. Two come near the best ε-greedy "
                "policy only with --average fresh, and not with the running sums of Algorithm 5.3."
            ),
            mild,
            "algo=egreedy epsilon.epsilon=0.5 length=1000000 episodes=2 average=fresh",
        ),
        _example(
            "5.6",
            words("What ε costs"),
            words(
                "Improve estimates the values of the optimal arrows, softened by ε = 0.5. Try "
                "--epsilon 0, 0.1 and 0.2 under Method: the values fall as ε grows."
            ),
            both,
            f"{soft} basic.iterations=1",
            OPTIMAL_POLICY,
        ),
        _example(
            "5.7",
            words("The best ε-greedy policy"),
            words(
                "Learn improves the softened arrows five times. At ε = 0.5 the best policy leaves "
                "the target, and at --epsilon 0.1 it is the optimal one."
            ),
            both,
            f"{soft} basic.iterations=5",
            OPTIMAL_POLICY,
        ),
        _example(
            "5.8",
            words("Exploration"),
            words(
                "Episode walks 1,000 steps from (s1,a1) at ε = 1, and the map counts the visits. "
                "Try --length 10000 under Method. At --epsilon 0.5 they are very uneven."
            ),
            large,
            "algo=egreedy epsilon.epsilon=1 start=s1,a1 length=1000 episodes=1",
            OPTIMAL_POLICY,
            view="visits",
        ),
    ]


def _example(
    number: str,
    title: str,
    note: str,
    text: str,
    settings: str,
    arrows: tuple[str, ...] = (),
    view: str = "arrows",
) -> dict[str, Any]:
    return {
        "number": number,
        "title": title,
        "note": note,
        "world": Sheet(f"figure-{number}", text),
        "settings": dict(pair.split("=") for pair in f"textbook=true {settings}".split()),
        "policy": {
            f"({row},{column})": ACTION_SIGNS[sign]
            for row, signs in enumerate(arrows, 1)
            for column, sign in enumerate(signs, 1)
        },
        "view": view,
    }
