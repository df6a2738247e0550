"""Writes a new plugin's package."""

import re
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader

from mcframe._util.errors import Refusal, reason_of
from mcframe.plugin.registry import Registry

USES = {
    "algorithm": "run book-5x5 --algo",
    "prediction": "evaluate book-5x5 uniform --episodes 100 --algo",
    "policy": "run book-5x5 --policy",
    "visit": "run book-5x5 --visit",
    "metric": "compare book-5x5 --metric",
}


def scaffold(kind: str, name: str, parent: Path, registry: Registry) -> Path:
    if kind not in USES:
        raise Refusal("KIND is one of {known}, not {kind!r}.", kind=kind, known=[*USES])
    if not re.fullmatch(r"[a-z]([a-z0-9_-]{0,38}[a-z0-9])?", name):
        raise Refusal("NAME is up to 40 lower-case letters, digits and -, not {name!r}.", name=name)
    module, folder = "mcframe_" + name.replace("-", "_"), parent / f"mcframe-{name}"
    if any(plugin.name == name for plugin in registry.packages) or find_spec(module):
        raise Refusal("A plugin named {name} is installed already. Choose another name.", name=name)
    # These are code, not pages, and the name is plain, so nothing needs escaping.
    templates = Environment(loader=PackageLoader("mcframe.testing"), keep_trailing_newline=True)
    sources = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}.py": f"{kind}.py",
        f"test_{module}.py": "test.py",
    }
    try:
        folder.mkdir()
        for file, source in sources.items():
            text = templates.get_template(f"{source}.jinja").render(
                name=name, module=module, use=USES[kind]
            )
            (folder / file).write_text(text, encoding="utf-8")
    except FileExistsError:
        raise Refusal("{path} exists already, and is left as it is.", path=str(folder)) from None
    except OSError as error:
        raise Refusal(
            "Can't write {path}: {cause}.", path=str(folder), cause=reason_of(error)
        ) from None
    return folder
