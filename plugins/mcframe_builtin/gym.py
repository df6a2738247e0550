"""Gymnasium's environments as worlds: `gym:ID`, `gym:ID,KEY=VALUE`, or the object itself."""

from typing import Any

from mcframe.plugin import Environment, InputError, Model, Option, WorldSource, hookimpl, words


def gym(argument: Any, played: bool = False) -> Model | Environment:
    """`argument` is the text after `gym:`, or an environment, which is left as it is."""
    try:
        import gymnasium  # noqa: F401
    except ImportError:
        raise InputError(
            words('gym: needs Gymnasium. In the clone of mcframe, run: pip install ".[gym]"')
        ) from None
    from mcframe_builtin.gym_worlds import from_object, from_text

    return (from_text if isinstance(argument, str) else from_object)(argument, played)


def names_a_module(argument: str) -> bool:
    """Gymnasium imports the MODULE of `MODULE:ID`. To err on the safe side, any colon counts."""
    return ":" in argument


@hookimpl
def mcframe_plugins() -> list[WorldSource]:
    return [
        WorldSource(
            "gym",
            gym,
            "Any Gymnasium environment, as gym:FrozenLake-v1",
            options=[Option("played", False, "Only play it, even if its model is known.")],
            runs_code=names_a_module,
        )
    ]
