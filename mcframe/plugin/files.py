"""Loads a plugin from a file that isn't installed."""

import sys
from pathlib import Path
from types import ModuleType

from mcframe.errors import PluginError


def load(path: Path) -> ModuleType:
    """Run the file as a module. It may import the modules beside it.

    Neither it nor they stay in `sys.modules` or leave bytecode. So the next load sees any edit,
    and cloudpickle sends their code along to other processes, which couldn't import them.
    """
    try:
        source = path.read_bytes()
    except OSError as error:
        raise PluginError(f"{error.strerror}.") from None
    module = ModuleType(f"mcframe_file_{path.stem}")
    module.__file__ = str(path)
    folder, before = path.resolve().parent, set(sys.modules)
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(folder))
    try:
        exec(compile(source, path, "exec"), vars(module))
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote_bytecode
        for name in sys.modules.keys() - before:
            if name == module.__name__ or _lies_in(folder, name):
                del sys.modules[name]
    return module


def _lies_in(folder: Path, name: str) -> bool:
    top = folder / name.partition(".")[0]
    file = Path(getattr(sys.modules[name], "__file__", None) or "")
    return file == top.with_suffix(".py") or file.is_relative_to(top)
