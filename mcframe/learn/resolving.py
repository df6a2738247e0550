"""From what a user asks for to every setting of a run, checked."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from mcframe._util.errors import PluginError, Refusal
from mcframe.learn import defaults
from mcframe.learn.kernel.compiled_walker import Glue
from mcframe.learn.predicting import EPSILON, MONTE_CARLO, TARGETS_EPSILON, as_prediction
from mcframe.learn.settings import DECLARED, FOR_CONTROL, Given, Settings, checked, drop_none
from mcframe.learn.starts import find_start
from mcframe.learn.stepper import compiled_glue
from mcframe.messages import Message, translatable
from mcframe.plugin import Algorithm, PolicyType, Setup, VisitStrategy
from mcframe.plugin.faults import asking
from mcframe.plugin.kinds import Plugin, described
from mcframe.plugin.registry import Registry
from mcframe.worlds.process import Gives
from mcframe.worlds.world import World, gives, model_of, sampled_of


def resolve(given: Given, world: World, registry: Registry) -> Settings:
    """The `TABLES` must have been read already."""
    given = with_usual_method(drop_none(given), world)
    algo, policy, visit, plugins = _chosen(given, registry)
    if "steps" in given and "episodes" in given:
        raise Refusal("Give one budget: --steps or --episodes, not both.")
    for name in _unused(given, algo):
        raise Refusal(
            "The algorithm {algo} doesn't take --{name}.",
            algo=algo.name,
            name=name.replace("_", "-"),
        )
    for table in policy.tables if policy else ():
        if table not in algo.tables and any(table.name == other.name for other in algo.tables):
            raise PluginError(
                "The algorithm and the policy type both have a table `{name}`, so they share it. "
                "Declare it with the same size and fill in both.",
                name=table.name,
            )
    if algo.exploring_starts and not gives(world, Gives.STEPS):
        known = registry.named(Algorithm).values()
        others = [a.name for a in known if a.control and not a.exploring_starts]
        raise Refusal(
            "The algorithm {algo} needs exploring starts, and this world can only be played from "
            "its own starts. Choose another with --algo: {others}.",
            algo=algo.name,
            others=others,
        )
    for key in _strays(given, algo, plugins):
        raise stray_option(key, plugins, registry)

    # A plugin may have an alpha of its own, with its own range.
    asked = {name: checked(name, given.get(name)) for name in DECLARED if name != "alpha"}
    can_compile = all(plugin.compiled for plugin in plugins)
    setup, average = _setup(asked, world, algo, can_compile), _average(given, algo, plugins)
    adaptive = _adaptive(asked, algo, setup)
    if (own_average := adaptive.pop("average")) and average == algo.average:
        average = own_average
    takes_first_steps = given.get("starts") == "paired" or (visit and visit.only_start)
    if "optimism" not in given and (average != "recent" or takes_first_steps):
        adaptive["optimism"] = None
    if adaptive["starts"] == "paired" and visit and "visit" not in given:
        # Later steps have no rivals with the same luck, so their samples would only add noise.
        visit = registry.find(VisitStrategy, "initial")
        plugins = [*plugins[:-1], visit]
    options = {plugin: _options(plugin, given, algo, setup) for plugin in plugins}
    with asking(described(algo)):
        own_episodes = algo.episodes and algo.episodes(replace(setup, options=options[algo]))
    alpha = given.get("alpha", _default(algo, "alpha", defaults.ALPHA, setup))
    resolved = {
        **{"algo": algo, "policy": policy, "visit": visit, "options": options},
        "steps": asked["steps"] if asked["episodes"] or own_episodes else setup.steps,
        "own_episodes": checked("episodes", own_episodes),
        "start": find_start(asked["start"], world),
        "length": setup.length,
        "tail": setup.tail,
        **adaptive,
        "average": average,
        "initial_q": given.get("initial_q", _initial_q(algo, average, setup)),
        "alpha": checked("alpha", alpha) if average == "constant" else None,
        "initial_policy": given.get("initial_policy"),
        "epsilon": 0.0
        if policy
        else EPSILON.checked(given.get(TARGETS_EPSILON, given.get("epsilon", 0))),
        "interpret": asked["interpret"] or not can_compile,
    }
    return Settings(**asked | resolved)


def with_usual_method(given: Given, world: World) -> dict[str, Any]:
    """Exploring starts, or where the world has none, ε-greedy.

    ε falls, unless states are merged. Then it stays high: a policy that still slips keeps meeting
    the edges of the bins, which a steady one would forget.
    """
    if "algo" in given or "evaluate" in given or gives(world, Gives.STEPS):
        return dict(given)
    is_open = not {"policy", "epsilon", "epsilon_end"} & {*given} and "." not in "".join(given)
    merges = (sampled := sampled_of(world)) and sampled.merges
    policy = {"epsilon": defaults.MERGED_EPSILON} if merges else {"policy": "decay"}
    return {"algo": "egreedy", **(policy if is_open else {}), **given}


def applicable(given: Given, registry: Registry) -> dict[str, Any]:
    """What is given, without what its plugins don't take."""
    algo, _, _, plugins = _chosen(given, registry)
    used = {name: value for name, value in given.items() if name not in _unused(given, algo)}
    return {name: value for name, value in used.items() if name not in _strays(used, algo, plugins)}


def stray_option(key: str, plugins: Iterable[Plugin], registry: Registry) -> Refusal:
    takers: list[Message | str] = [described(p) for p in registry.learners if _takes(p, key)]
    if key == "alpha":
        takers.append("--average constant")
    if key == "epsilon":
        takers.append("--algo egreedy")
    flag = f"--option {key}" if "." in key else "--" + key.replace("_", "-")
    code = (
        translatable(
            "{flag} isn't taken by any of the chosen plugins ({chosen}). It belongs to "
            "{takers:and}."
        )
        if takers
        else translatable(
            "{flag} isn't taken by any of the chosen plugins ({chosen}). No plugin has that option."
        )
    )
    return Refusal(code, flag=flag, chosen=[*map(described, plugins)], takers=takers)


def _chosen(
    given: Given, registry: Registry
) -> tuple[Algorithm, PolicyType | None, VisitStrategy | None, list[Plugin]]:
    if "evaluate" in given:
        algo = as_prediction(registry.find(Algorithm, given.get("algo", MONTE_CARLO)))
        policy = None
    else:
        algo = registry.find(Algorithm, given.get("algo", "es"))
        policy = registry.find(PolicyType, given.get("policy", algo.policy))
        if not algo.control:
            raise Refusal(
                "The algorithm {algo} estimates a given policy's values, and learns no policy. "
                "Use `mcframe evaluate WORLD POLICY --algo {algo} --episodes N`.",
                algo=algo.name,
            )
    visit = registry.find(VisitStrategy, given.get("visit", algo.visit)) if algo.visit else None
    return algo, policy, visit, [plugin for plugin in (algo, policy, visit) if plugin]


def _average(given: Given, algo: Algorithm, plugins: list[Plugin]) -> str:
    usual = algo.average or "mean"
    if given.get("textbook") and usual == "recent":
        usual = "mean"
    if algo.average and "alpha" in given and not any(_takes(p, "alpha") for p in plugins):
        usual = "constant"
    return str(checked("average", given.get("average", usual)))


def _adaptive(asked: Given, algo: Algorithm, setup: Setup) -> dict[str, Any]:
    """A tail that is asked for turns these defaults off. So a record needs only those in use."""
    is_plain = setup.textbook or asked["tail"] is not None
    own = {
        name: None if is_plain else checked(name, _default(algo, name, None, setup))
        for name in ("horizon", "focus", "starts", "optimism", "average")
    }
    if asked["start"] is not None:
        own["focus"] = None
    if asked["visit"] is not None:
        own["starts"] = None
    return own | drop_none({name: asked[name] for name in own})


def _initial_q(algo: Algorithm, average: str, setup: Setup) -> float:
    """Only a mean drops it at the first sample."""
    if setup.textbook or average == "constant":
        return 0.0
    return float(_default(algo, "initial_q", 0.0, setup))


def _setup(asked: Given, world: World, algo: Algorithm, can_compile: bool) -> Setup:
    model, n_pairs = world.model, int(world.model.available.sum())
    usual = Setup(
        n_states=model.n_states,
        n_pairs=n_pairs,
        gamma=model.gamma,
        length=defaults.length(model.n_states, model.gamma, algo.exploring_starts),
        tail=defaults.tail(model.n_states, model.gamma),
        steps=defaults.steps(model.n_states, n_pairs, model.gamma, can_compile),
        textbook=asked["textbook"],
        options={},
        is_large=defaults.is_large(model.n_states, n_pairs, model.gamma),
        ends=bool((known := model_of(world)) and known.ends.any()),
        has_chance=not known or len(known.probability) > n_pairs,
    )
    if sampled := sampled_of(world):
        is_fast = can_compile and isinstance(compiled_glue(sampled), Glue)
        usual = defaults.without_model(usual, sampled, algo.exploring_starts, can_compile, is_fast)
    usual = replace(usual, steps=asked["steps"] or usual.steps)
    length = checked("length", _default(algo, "length", usual.length, usual))
    tail = checked("tail", _default(algo, "tail", usual.tail, usual))
    if asked["textbook"] or not algo.tail:
        length, tail = length + tail, 0
    length, tail = asked["length"] or length, tail if asked["tail"] is None else asked["tail"]
    steps = asked["steps"] or checked("steps", _default(algo, "steps", usual.steps, usual))
    steps = asked["episodes"] * (length + tail) if asked["episodes"] else steps
    return replace(usual, length=length, tail=tail, steps=steps)


def _default(algo: Algorithm, name: str, usual: Any, setup: Setup) -> Any:
    """The algorithm's own default for `name`, if it has one. Either may be a function."""
    default = algo.defaults.get(name, usual)
    with asking(Message("the default of {name}", name=name)):
        return default(setup) if callable(default) else default


def _options(plugin: Plugin, given: Given, algo: Algorithm, setup: Setup) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for option in plugin.options:
        key = f"{plugin.name}.{option.name}"
        shared = given.get(option.name) if _is_option(option.name) else None
        value = given.get(key, shared)
        if value is None:
            value = _default(algo, key, option.default, replace(setup, options=values))
        values[option.name] = None if value is None else option.checked(value)
    return values


def _unused(given: Given, algo: Algorithm) -> list[str]:
    """What was asked of an algorithm that has no use for it. To ask for what it does is fine."""
    fixed = {"visit": None, "average": "mean", "tail": 0}
    idle = [k for k, does in fixed.items() if not getattr(algo, k) and given.get(k, does) != does]
    if given.get("horizon") == "adaptive" and ("evaluate" in given or not algo.tail):
        idle.append("horizon")
    if not (algo.exploring_starts and algo.takes_focus):
        idle += [k for k in ("starts", "focus", "optimism") if given.get(k, 0) not in (0, "single")]
    if "evaluate" in given:
        return idle + [name for name in ("policy", "initial_policy", "initial_q") if name in given]
    return idle + [name for name in given if name in DECLARED and name not in FOR_CONTROL]


def _strays(given: Given, algo: Algorithm, plugins: list[Plugin]) -> list[str]:
    """The options that none of the plugins takes."""
    strays = [key for key in given if _is_option(key) and not any(_takes(p, key) for p in plugins)]
    if "evaluate" in given:
        strays = [key for key in strays if key not in ("epsilon", TARGETS_EPSILON)]
    return [k for k in strays if k != "alpha" or _average(given, algo, plugins) != "constant"]


def _is_option(key: str) -> bool:
    return key not in DECLARED or key == "alpha"


def _takes(plugin: Plugin, key: str) -> bool:
    owner, _, name = key.rpartition(".")
    return owner in ("", plugin.name) and any(option.name == name for option in plugin.options)
