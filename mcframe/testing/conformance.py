"""Tests a plugin against the contract. Its own indexing is always bounds-checked."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any, cast

import numpy as np

from mcframe._util.arrays import read_only
from mcframe._util.errors import InputError, Refusal, message_of
from mcframe.api.opening import WorldLike, load_world
from mcframe.api.preparing import prepare
from mcframe.learn.checkpoint import load_state, save_state
from mcframe.learn.kernel.bound import bind
from mcframe.learn.kernel.prediction import Prediction
from mcframe.learn.kernel.rng import Rng
from mcframe.learn.learner import Learner
from mcframe.learn.tables import new_table
from mcframe.messages import Message, translatable, translated, words
from mcframe.plugin import PolicyType
from mcframe.plugin.kinds import ROLES, Algorithm, Metric, Plugin
from mcframe.plugin.registry import Registry, installed
from mcframe.testing.metric_claims import Claims, metric_claims
from mcframe.testing.tiny import LESSONS, ROUGH, SKEWED, VALUED

SHORT, LONG = 3_000, 30_000
SEEDS = 8

ROW_FAILED = translatable(
    "With q = [{q}], {visits:visit|visits} each and progress = {progress}: {cause}"
)


def check_plugin(plugin: str | Plugin, **options: object) -> None:
    """Raise AssertionError, with all that is wrong, unless the plugin keeps to the contract.

    `plugin` is an installed name or the plugin itself. `options` replace its defaults.
    """
    faults = [
        words("{tested}: not true that {claim}.\n{fault}", tested=tested, claim=claim, fault=fault)
        for tested in (named(plugin, installed()) if isinstance(plugin, str) else [plugin])
        for claim, fault in checks(tested, installed(), options)
        if fault
    ]
    if faults:
        raise AssertionError("\n".join(faults))


def named(name: str, registry: Registry) -> list[Plugin]:
    known = [plugin for plugin in registry.packages if type(plugin) in (*ROLES, Metric)]
    if found := [plugin for plugin in known if plugin.name == name]:
        return found
    raise Refusal(
        "No algorithm, policy type, visit strategy or metric is named {name!r}. Install it, or "
        "give its file with --plugin. There are: {known}.",
        name=name,
        known=[plugin.name for plugin in known],
    )


def checks(
    plugin: Plugin, registry: Registry, options: dict[str, object] | None = None
) -> Iterator[tuple[str, str | None]]:
    """Each claim, and any fault in it. A plugin that can't run gets no further."""
    if isinstance(plugin, Metric):
        yield from _tried(*metric_claims(plugin, registry))
    elif not isinstance(plugin, Algorithm) or plugin.control:
        suite = _Suite(plugin, registry, options or {})
        basics: Claims = {words("it runs within its arrays"): suite.interpreted}
        claims: Claims = {
            words("its probabilities sum to 1"): suite.probabilities,
            words("one seed gives one result"): suite.repeats,
            words("a resumed run equals an unbroken one"): suite.resumes,
            words("it learns tiny worlds whose answers are known"): suite.learns,
        }
        if plugin.compiled:
            basics[words("it compiles")] = suite.finished
            claims[words("compiled agrees with interpreted")] = suite.agrees
        yield from _tried(basics, claims)
    if isinstance(plugin, Algorithm) and plugin.prediction:
        suite = _Suite(plugin, registry, {"evaluate": "uniform", **(options or {})})
        basics = {words("its prediction runs within its arrays"): suite.interpreted}
        claims = {
            words("one seed gives one prediction"): suite.repeats,
            words("it predicts values that are known"): suite.predicts,
        }
        if suite.uses_target():
            claims[words("it predicts them from another policy's episodes")] = lambda: (
                suite.predicts(SKEWED)
            )
        if plugin.compiled:
            basics[words("its prediction compiles")] = suite.finished
            claims[words("its compiled prediction agrees with interpreted")] = suite.agrees
        yield from _tried(basics, claims)


def _tried(basics: Claims, claims: Claims) -> Iterator[tuple[str, str | None]]:
    for claim, test in (basics | claims).items():
        try:
            test()
        except InputError as fault:
            yield claim, str(fault)
            if claim in basics:
                return
        else:
            yield claim, None


class _Suite:
    def __init__(self, plugin: Plugin, registry: Registry, options: dict[str, object]) -> None:
        self.plugin, self.registry = plugin, registry.extended([plugin])
        self.asked: dict[str, Any] = {ROLES[type(plugin)]: plugin, **options}

    def learner(self, world: WorldLike = ROUGH, steps: int = SHORT, **more: Any) -> Learner:
        given = {**self.asked, "steps": steps, "length": 10, **more}
        job = prepare(load_world(world), given, self.registry)
        learner = Learner(job.world.model, job.settings)
        learner.compile()
        return learner

    def finished(self, world: WorldLike = ROUGH, steps: int = SHORT, **more: Any) -> Learner:
        learner = self.learner(world, steps, **more)
        learner.advance(steps)
        return learner

    def interpreted(self) -> None:
        worlds: list[WorldLike] = [ROUGH, *(lesson.model for lesson in LESSONS)]
        for world in worlds:
            self.finished(world, interpret=True).snapshot()

    def probabilities(self) -> None:
        """The engine refuses a bad row when it meets one. A policy type is shown hard ones too."""
        settings = self.finished(interpret=True).settings
        policy = cast(PolicyType, settings.policy)
        rows = ([0.0], [0.0, 0.0], [1.0, -1.0, 1.0], [1e4, -1e4, 0.0], [-1e4, -1e4 - 1, -2e4, -3e4])
        for q, samples, progress in product(rows, (0, 1, 10**6), (0.0, 0.5, 1.0)):
            row, visits = np.zeros(len(q)), read_only(np.full(len(q), samples))
            tables = {t.name: new_table(t, (1, len(q)), SHORT) for t in policy.tables}
            rule = bind(policy, {**settings.options[policy], **tables})
            given = {"q": q, "visits": samples, "progress": progress}
            try:
                with np.errstate(all="ignore"):
                    rule.call(row, 0, read_only(np.array(q)), visits, progress, 0, Rng(0))
            except Exception as error:
                raise Refusal(ROW_FAILED, **given, cause=message_of(error)) from error
            if not (row.min() >= 0 and abs(row.sum() - 1) < 1e-9):
                raise Refusal(
                    ROW_FAILED, **given, cause=Message("it gave [{row}].", row=row.tolist())
                )

    def repeats(self) -> None:
        for interpret in (True, False):
            if not _same(self.finished(interpret=interpret), self.finished(interpret=interpret)):
                raise Refusal(
                    "Take chance from run.random(), and keep state in a Table, not a global."
                )

    def resumes(self) -> None:
        broken = self.learner()
        broken.advance(SHORT // 3)
        unbroken, resumed = self.finished(), self.learner()
        load_state(resumed, save_state(broken))
        resumed.advance(SHORT)
        if not _same(unbroken, resumed):
            raise Refusal("Keep all that lasts from one episode to the next in a Table.")

    def learns(self) -> None:
        for lesson, seed in product(LESSONS, range(2)):
            greedy = self.finished(lesson.model, LONG, seed=seed).snapshot().greedy
            for state, action in lesson.best.items():
                chosen = lesson.model.actions[greedy[(lesson.model.states or ()).index(state)]]
                if chosen != action:
                    raise Refusal(
                        "Faced with {lesson}, it chose `{chosen}`, not `{best}`.",
                        lesson=translated(lesson.about),
                        chosen=chosen,
                        best=action,
                    )

    def uses_target(self) -> bool:
        with suppress(InputError):
            return cast(Prediction, self.finished(interpret=True).run)._has_used_target
        return False

    def predicts(self, behavior: list[list[float]] | None = None) -> None:
        """A constant step size leaves noise and a little bias, so the mean of seeds is judged."""
        for about, model, values in VALUED:
            asked = {"behavior": behavior, "length": 100}
            runs = [self.finished(model, LONG, seed=seed, **asked) for seed in range(SEEDS)]
            found = np.array([run.snapshot().values for run in runs])
            means, errors = found.mean(axis=0), found.std(axis=0, ddof=1) / np.sqrt(SEEDS)
            for estimate, error, value in zip(means, errors, values, strict=True):
                if not abs(estimate - value) <= min(5 * error + 0.02, 0.25):
                    raise Refusal(
                        "For {lesson}, it estimated {estimate:.3g} where the value is {value:.3g}.",
                        lesson=translated(about),
                        estimate=estimate,
                        value=value,
                    )

    def agrees(self) -> None:
        if not _same(self.finished(), self.finished(interpret=True), tolerance=1e-6):
            raise Refusal("Compiled, whole numbers wrap at 2⁶³, and globals never change.")


def _same(first: Learner, second: Learner, tolerance: float = 0.0) -> bool:
    one, other = vars(first.snapshot()), vars(second.snapshot())
    return all(
        np.allclose(one[k], other[k], tolerance, tolerance, equal_nan=True)
        for k in one
        if one[k] is not None
    )
