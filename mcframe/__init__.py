"""Tabular Monte Carlo reinforcement learning, graded against the exact answer.

The public API is what this module, `mcframe.plugin` and `mcframe.testing` export.
Every other module is private.
"""

import sys as _sys
import typing as _typing

from mcframe._util import display as _display


def _views() -> _display.Views:
    from mcframe.notebook import display

    return display


def _save_run(result: _typing.Any, path: _typing.Any) -> None:
    from mcframe.storage.run_saver import save_once

    save_once(result, path)


_display.Hooks.views, _display.Hooks.save_run = _views, _save_run


def load_ipython_extension(shell: _typing.Any) -> None:
    """Adds `%%world`. Importing mcframe in IPython does so too."""
    from mcframe.notebook import add_magic

    add_magic(shell)


if "IPython" in _sys.modules:
    load_ipython_extension(_sys.modules["IPython"].get_ipython())

if _typing.TYPE_CHECKING:
    from mcframe._public import *  # noqa: F403

    __version__: str
else:
    # Names are loaded at their first use, so that the command starts at once and can be stopped.
    def __getattr__(name: str) -> object:
        if name == "__version__":
            from importlib.metadata import version

            return version("mcframe")
        if name == "__all__" or not name.startswith("_"):
            import mcframe._public as public

            globals().update({key: getattr(public, key) for key in ("__all__", *public.__all__)})
        if name not in globals():
            raise AttributeError(f"module 'mcframe' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals(), "__version__"})
