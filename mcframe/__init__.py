"""Tabular Monte Carlo reinforcement learning, graded against the exact answer.

The public API is what this module, `mcframe.plugin` and `mcframe.testing` export.
Every other module is private.
"""

import sys as _sys
import typing as _typing
from importlib import import_module as _import

from mcframe._util.display import Shown as _Shown

_Shown._above = lambda name: _import(f"mcframe.{name}")


def load_ipython_extension(shell: _typing.Any) -> None:
    """Adds `%%world`. Importing mcframe in IPython does so too."""
    _import("mcframe.notebook").add_magic(shell)


if "IPython" in _sys.modules:
    load_ipython_extension(_import("mcframe.notebook").shell())

if _typing.TYPE_CHECKING:
    from mcframe._public import *  # noqa: F403

    __version__: str
else:
    # Names are loaded at their first use, so that the command starts at once and can be stopped.
    def __getattr__(name: str) -> object:
        if name == "__version__":
            return _import("importlib.metadata").version("mcframe")
        if name == "__all__" or not name.startswith("_"):
            public = _import("mcframe._public")
            globals().update({key: getattr(public, key) for key in ("__all__", *public.__all__)})
        if name not in globals():
            raise AttributeError(f"module 'mcframe' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals(), "__version__"})
