"""Users' files, as plugins are loaded from them and as world sources read them."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from mcframe._util.errors import InputError
from mcframe.messages import Message
from mcframe.worlds.language.source import Place, Source, read_text


class UserFile:
    """A text file, read as a world file is, with the same errors and the same limit of size.

    `text` has no BOM, and its line ends, blanks and full-width characters are the plain ones.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111
        self._typed = read_text(self.path)
        self._source = Source(self._typed, str(self.path))
        self.text = self._source.text

    def error(self, offset: int, cause: str, mend: str) -> InputError:
        """An error to raise, which shows the line with a caret under `text[offset]`."""
        place = Place(self._source, max(0, min(offset, len(self.text.rstrip()))))
        return place.error("{text}", text=Message("{text}", text=f"{cause}\n{mend}"))

    def run(self) -> AbstractContextManager[ModuleType]:
        """Run it as Python. Within the `with`, it may import the modules beside it."""
        return running(self.path, self._typed.removeprefix("\ufeff"))


@contextmanager
def running(path: Path, source: str | bytes) -> Iterator[ModuleType]:
    """Neither the module nor those beside it stay in `sys.modules` or leave bytecode.

    So the next load sees any edit, and cloudpickle sends their code along to other processes,
    which couldn't import them.
    """
    module = ModuleType(f"mcframe_file_{path.stem}")
    module.__file__ = str(path)
    folder, before = path.resolve().parent, set(sys.modules)
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(folder))
    try:
        # What it prints must not end up in our JSON.
        with redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec"), vars(module))
            yield module
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote_bytecode
        for name in sys.modules.keys() - before:
            is_new = name.partition(".")[0] not in before
            if name == module.__name__ or (is_new and _lies_in(folder, name)):
                del sys.modules[name]


def _lies_in(folder: Path, name: str) -> bool:
    top = folder / name.partition(".")[0]
    file = Path(getattr(sys.modules[name], "__file__", None) or "")
    return file == top.with_suffix(".py") or file.is_relative_to(top)
