"""How often `grade` passes right scripts and names the bugs of wrong ones, and how fast."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

import mcframe
from benchmarks.games import BOOK, GAMES, Game, Grid
from benchmarks.measure import COMMAND, Rows, process_seconds, ratio
from benchmarks.students import Script, Style

ALGOS = ("basic", "es", "egreedy", "decay")
LISTED = (
    *("gamma", "late-reward", "forward-returns", "last-visit", "shifted-reward", "sums"),
    *("stale-counts", "stale-policy", "wrong-epsilon", "argmin", "wrong-step"),
)
UNLISTED = ("counts-by-state", "count-from-one", "return-not-reset", "one-return")
# The numbers of episodes, and how often each is drawn.
BUDGETS = {500: 40, 1000: 28, 2000: 18, 5000: 10, 10_000: 3, 50_000: 1}
# Seeds below this one were used while the grader was written.
FIRST_SEED = 100_000
RIGHT_SCRIPTS, SCRIPTS_A_BUG, TABLES_A_FAMILY = 400, 20, 60


class Trial(NamedTuple):
    """`digits` are the decimals that the table is saved with, if it is rounded."""

    game: Game
    style: Style
    bug: str
    form: int
    seed: int
    digits: int | None

    def run(self) -> Script:
        return Script(self.game, self.style, self.bug, self.form, self.seed)

    def table(self, script: Script) -> dict[Any, Any]:
        rounded = (
            (lambda row: row) if self.digits is None else lambda row: np.round(row, self.digits)
        )
        return {state: rounded(script.q[state]) for state in sorted({*script.q, *self.game.states})}

    @property
    def epsilon(self) -> float | None:
        """What the teacher gives as --epsilon."""
        return self.style.epsilon if self.style.algo == "egreedy" else None


def trial(seed: int, bug: str = "", algo: str | None = None) -> Trial:
    """A script in a style in which that bug can be made."""
    random = Random(f"{seed} {bug} {algo}")
    algo = algo or {"stale-counts": "basic", "wrong-epsilon": "egreedy"}.get(bug)
    algo = algo or random.choice(ALGOS)
    is_basic, is_soft = algo == "basic", algo in ("egreedy", "decay")
    visits: tuple[str, ...] = ("first", "every", "initial") if algo == "es" else ("first", "every")
    visits = ("first",) if bug == "last-visit" else ("initial",) if is_basic else visits
    has_counts = is_basic or bug in ("sums", "counts-by-state", "count-from-one")
    style = Style(
        algo=algo,
        visit=random.choice(visits),
        episodes=random.choices([*BUDGETS], [*BUDGETS.values()])[0],
        length=random.choice([15, 20, 30, 50]),
        epsilon=random.choice([0.05, 0.1, 0.2, 0.5]) * is_soft,
        step_size=None if has_counts else random.choice([None] * 8 + [0.1, 0.01, 0.07]),
        first_value=random.choice([0, 0, 0, 0, 10, -1]),
        rollouts=random.choice([1, 1, 2, 5]),
        improves=random.choice(["batch", "state"]),
        has_policy=random.random() < 0.5,
        is_random=random.random() < 0.5,
    )
    games = [game for game in GAMES if isinstance(game, Grid) or bug != "wrong-step"]
    digits = random.choice([None, None, 2, 3, 4])
    return Trial(random.choice(games), style, bug, random.randrange(12), seed, digits)


def marks(one: Trial, script: Script) -> list[Any]:
    """Where the teacher leaves the algorithm open, and where --algo demands it."""
    algo = "constant" if one.style.step_size else one.style.algo.replace("decay", "egreedy")
    with tempfile.TemporaryDirectory() as folder:
        mcframe.write_log(log := Path(folder, "episodes.csv"), script.episodes, ended=script.ended)
        grade = partial(mcframe.grade, one.game.world, one.table(script), log=log)
        free = grade(epsilon=one.epsilon)
        return [free, grade(epsilon=one.epsilon, algo=algo) if free.passed else free]


def is_harmless(one: Trial, script: Script) -> bool:
    """Whether the bug changes neither the actions nor the table as it is saved."""
    if one.bug == "stale-policy":
        return not script.has_strayed
    sound = one._replace(bug="").run()
    tables = ([*one.table(each).values()] for each in (sound, script))
    return sound.episodes == script.episodes and np.allclose(next(tables), next(tables))


def tally(trials: Iterable[Trial]) -> Counter[str]:
    """By column. A harmless bug isn't counted."""
    counts: Counter[str] = Counter()
    for one in trials:
        free, demanded = marks(one, script := one.run())
        if not (one.bug and free.passed and is_harmless(one, script)):
            counts.update(["Runs", free.outcome.title()])
            counts["Bug named"] += [one.bug] == free.causes[:1]
            counts["Right, with `--algo`"] += demanded.passed
    return counts


def with_episodes() -> Rows:
    columns = "Runs", "Right", "Undecided", "Wrong", "Bug named", "Right, with `--algo`"

    def row(title: str, counts: Counter[str]) -> list[str]:
        return [title, *(str(counts[column]) for column in columns)]

    yield "Script", *columns
    seeds = range(FIRST_SEED, FIRST_SEED + RIGHT_SCRIPTS // len(ALGOS))
    for algo in ALGOS:
        yield row(f"Right `{algo}`", tally(trial(seed, algo=algo) for seed in seeds))
    seeds, total = range(FIRST_SEED, FIRST_SEED + SCRIPTS_A_BUG), Counter[str]()
    for bug in LISTED:
        total += (counts := tally(trial(seed, bug) for seed in seeds))
        yield row(f"`{bug}`", counts)
    yield row("Any of those bugs", total)
    yield row("Another bug", tally(trial(seed, bug) for bug in UNLISTED for seed in seeds))


def right_tables(family: str, seeds: range) -> Iterator[tuple[str, float | None, dict[str, Any]]]:
    """Each one's world and --epsilon, and by kind what may be handed in."""
    for seed in seeds:
        one = trial(seed, algo=family.removesuffix(" --textbook"))
        if family in ALGOS:
            table = one.table(one.run())
            values = {state: max(row) for state, row in table.items()}
            policy = {state: int(np.argmax(row)) for state, row in table.items()}
            yield one.game.world, one.epsilon, {"q": table, "v": values, "policy": policy}
        else:
            settings: dict[str, Any] = {"algo": one.style.algo, "epsilon": one.epsilon}
            steps = int(10 ** Random(seed).uniform(3, 7))
            run = mcframe.run(
                one.game.world, textbook=True, steps=steps, seed=seed, exact=False, **settings
            )
            yield one.game.world, one.epsilon, {"q": run.q, "v": run.values, "policy": run.policy}


def tables_alone() -> Rows:
    yield "Right learner", "Tables", "Right", "Undecided", "Wrong, or given a cause"
    for family in (*ALGOS, *(f"{algo} --textbook" for algo in ALGOS[:3])):
        counts: dict[str, int] = defaultdict(int)
        seeds = range(FIRST_SEED, FIRST_SEED + TABLES_A_FAMILY)
        for world, epsilon, tables in right_tables(family, seeds):
            for kind, table in tables.items():
                mark = mcframe.grade(world, table, kind=kind, epsilon=epsilon)
                counts["wrong" if mark.causes else mark.outcome] += 1
        parts = counts["right"], counts["undecided"], counts["wrong"]
        yield f"`{family}`", *map(str, (sum(parts), *parts))


def speed() -> Rows:
    """A whole `mcframe grade` of 10⁶ steps, against a process that only has pandas read them."""
    yield "Script", "Seconds", "Times as long as `pandas.read_csv`"
    style = Style(visit="every", episodes=20_000, length=50)
    # An unlisted bug takes longest, since every known one is tried.
    for bug in ("", "count-from-one"):
        script = Script(BOOK[1], style, bug)
        with tempfile.TemporaryDirectory() as folder:
            log, table = f"{folder}/episodes.csv", f"{folder}/q.npy"
            mcframe.write_log(log, script.episodes, ended=False)
            np.save(table, [script.q[state] for state in BOOK[1].states])
            grading = *COMMAND, "grade", "book-5x5", table, "--log", log
            reading = COMMAND[0], "-c", f"import pandas; pandas.read_csv({log!r})"
            found = ratio(partial(process_seconds, *grading), partial(process_seconds, *reading), 3)
        yield "With an unlisted bug" if bug else "Right", f"{found.above:.1f}", str(found)
