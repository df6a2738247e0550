"""A page as one file, with its styles, its scripts and its data in it."""

import base64
import json
import posixpath
import re
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from jinja2 import Environment, PackageLoader

from mcframe.messages import translated, words
from mcframe.messages.languages import ENGLISH, language
from mcframe.report.text import printable

SCRIPTS = Path(__file__).parent / "scripts"
_WORDED = re.compile(r'\bt\(\s*("(?:[^"\\]|\\.)*")')
_IMPORT = re.compile(r'(?<=from ")\.[\w./-]+(?=";)')


def render(name: str, data: dict[str, Any], **content: Any) -> bytes:
    """The template and the script of this name. The script finds `data` in the page."""
    return filled(
        name,
        **content,
        modules=_modules(f"{name}.js", {}),
        catalogue=catalogue(),
        data=as_json(data).replace("<", "\\u003c"),
    )


def filled(name: str, /, **content: Any) -> bytes:
    """The template of this name."""
    templates = Environment(
        loader=PackageLoader("mcframe.report.web"),
        autoescape=True,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    template = templates.get_template(f"{name}.html")
    page = template.render(content, name=name, words=words, language=language().replace("_", "-"))
    return page.encode("utf-8", "replace")


def catalogue() -> dict[str, str]:
    """From each template of the scripts' `t` to its translation. English needs none."""
    if language() == ENGLISH:
        return {}
    sources = (path.read_text(encoding="utf-8") for path in sorted(SCRIPTS.rglob("*.js")))
    found = (json.loads(literal) for source in sources for literal in _WORDED.findall(source))
    return {template: translated(template) for template in found}


def as_json(value: Any) -> str:
    """An array goes as its bytes, which is fast and keeps ∞ and NaN. `data.js` reads it."""
    return json.dumps(value, default=_encoded, separators=(",", ":"), allow_nan=False)


def _encoded(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        return msgspec.to_builtins(value)
    if value.dtype.kind != "f":
        largest = np.abs(value.astype(np.int64)).max(initial=0)
        value = value.astype("i1" if largest < 2**7 else "i4" if largest < 2**31 else "f8")
    little = value.astype(value.dtype.newbyteorder("<"), copy=False)
    return {"array": little.dtype.str[1:], "bytes": base64.b64encode(little.tobytes()).decode()}


def _modules(file: str, found: dict[str, str]) -> dict[str, str]:
    """An import map of the script and all that it imports: a data URL has no neighbours."""

    def bare(relative: re.Match[str]) -> str:
        imported = posixpath.normpath(f"{file}/../{relative[0]}")
        _modules(imported, found)
        return f"mcframe/{imported}"

    if (name := f"mcframe/{file}") not in found:
        found[name] = ""
        source = _IMPORT.sub(bare, (SCRIPTS / file).read_text(encoding="utf-8"))
        encoded = base64.b64encode(f"{source}//# sourceURL={file}".encode()).decode()
        found[name] = f"data:text/javascript;base64,{encoded}"
    return found
