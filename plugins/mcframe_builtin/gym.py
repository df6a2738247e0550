"""Gymnasium's environments as worlds: `gym:ID`, `gym:ID,KEY=VALUE`, or the object itself."""

from typing import Any

from mcframe.plugin import Environment, InputError, Model, WorldSource, hookimpl, words


def gym(argument: Any) -> Model | Environment:
    """`argument` is the text after `gym:`, or an environment, which is left as it is."""
    try:
        import gymnasium  # noqa: F401
    except ImportError:
        raise InputError(
            words('gym: needs Gymnasium. Install mcframe\'s extra: pip install ".[gym]"')
        ) from None
    from mcframe_builtin.gym_worlds import from_object, from_text

    return from_text(argument) if isinstance(argument, str) else from_object(argument)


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
            runs_code=names_a_module,
        )
    ]
