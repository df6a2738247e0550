"""Updates the Chinese catalogue from the source, and compiles it: python -m tests.translations

It lists what still needs a translation. Write those into the .po file, and run it again.
"""

import ast
import io
import os
import re
import string
import sys
from contextlib import redirect_stdout, suppress
from errno import EACCES, EEXIST, EISDIR, ENAMETOOLONG, ENOENT, ENOSPC, ENOTDIR, EPERM, EROFS
from pathlib import Path
from unittest.mock import patch

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import extract_from_file

from mcframe import cli
from mcframe.messages import languages
from mcframe.plugin.registry import Registry, installed
from mcframe.storage.run_file import templates_of_0_2

ROOT = Path(__file__).parents[1]
PO = ROOT / "mcframe/messages/zh_CN/LC_MESSAGES/mcframe.po"
MO = PO.with_suffix(".mo")
FILE_ERRORS = EACCES, EEXIST, EISDIR, ENAMETOOLONG, ENOENT, ENOSPC, ENOTDIR, EPERM, EROFS
TAKES_TEMPLATE = (
    r"words|translatable|Message|Refusal|Damaged|(Plugin|Row|Step|World|Unbounded)Error"
)
TAKES_TEMPLATE += r"|.*(?<!file)\.error"
KEYWORDS = dict.fromkeys(["words", "translatable", "t"])


def messages():
    """Each message, and where it comes from, with no line number."""
    found = {}
    for path in sorted([*ROOT.glob("mcframe/**/*"), *ROOT.glob("plugins/mcframe_builtin/**/*")]):
        for text in written_in(path):
            found.setdefault(text, path.relative_to(ROOT).as_posix())
    for text in templates_of_0_2().values():
        found.setdefault(text, "saved runs of 0.2.0")
    for text in _help():
        found.setdefault(text, "help")
    for text in map(os.strerror, FILE_ERRORS):
        found.setdefault(text, "why a file can't be used")
    return found


def template_of(call):
    """The argument of this call that is a template, if it takes one."""
    name, arguments = ast.unparse(call.func), call.args
    if name == "partial" and arguments:
        name, arguments = ast.unparse(arguments[0]), arguments[1:]
    place = 1 if name == "Finding" else 0 if re.fullmatch(TAKES_TEMPLATE, name) else len(arguments)
    return arguments[place] if place < len(arguments) else None


def written_in(path):
    if path.suffix == ".py":
        # Babel's own extractor doesn't look into f-strings on Python 3.11.
        calls = [n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.Call)]
        return sorted(t.value for t in map(template_of, calls) if isinstance(t, ast.Constant))
    if path.suffix == ".js":
        return sorted(text for _, text, *_ in extract_from_file("javascript", path, KEYWORDS))
    if path.suffix == ".html":
        found = extract_from_file("jinja2.ext:babel_extract", path, KEYWORDS)
        return sorted(text for _, text, *_ in found)
    return []


def _help():
    """Help and summaries need no mark: they are whatever the commands ask to have translated."""
    asked = []

    class Listener:
        def gettext(self, text):
            asked.append(text)
            return text

    ours = {p: origin for p, origin in installed().packages.items() if origin == "mcframe"}
    commands = ["", *cli.COMMANDS, "plugins new", "plugins check"]
    with (
        patch.object(languages, "_catalogues", lambda *_: [Listener()]),
        patch("mcframe.plugin.registry.installed", lambda: Registry(ours)),
        redirect_stdout(io.StringIO()),
    ):
        for command in [*(f"{name} --help" for name in commands), "worlds", "plugins"]:
            with suppress(SystemExit):
                cli.main(["--lang", "zh", *command.split()])
    return asked + [option.help for plugin in ours for option in plugin.options if option.help]


def read():
    with PO.open("rb") as file:
        return pofile.read_po(file)


def compiled(catalogue):
    mofile.write_mo(file := io.BytesIO(), catalogue)
    return file.getvalue()


def fields(template):
    """Chinese has no plural, so {n:step|steps} becomes {n:,} and a noun."""
    parts = string.Formatter().parse(template)
    return {(name, "," if "|" in spec else spec, how) for _, name, spec, how in parts if name}


def fault(message):
    """What is wrong with a translation, if anything is."""
    english, chinese = message.id, message.string
    if not chinese or message.fuzzy:
        return "untranslated"
    if fields(english) != fields(chinese) or re.search(r"\{\w+:[^}]*\|", chinese):
        return "other fields"
    if set(re.findall(r"--[a-z][a-z-]*", english)) != set(re.findall(r"--[a-z][a-z-]*", chinese)):
        return "other flags"
    # The first line of a fault in a world is its cause, and the rest is its mend.
    return "other lines" if english.count("\n") != chinese.count("\n") else None


def update():
    old, found = read(), messages()
    new = Catalog(locale="zh_CN", header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for text, origin in found.items():
        known = old.get(text)
        message = new.add(text, known.string if known else "", auto_comments=[origin])
        # Babel takes "95% interval" for a format of Python's, which ours are not quite.
        message.flags = {"fuzzy"} if known and known.fuzzy else set()
    with PO.open("wb") as file:
        pofile.write_po(file, new, width=0)
    MO.write_bytes(compiled(read()))
    for message in old:
        if message.id and message.id not in found:
            print(f"dropped: {message.id!r}\n         {message.string!r}")
    faults = [f"{fault(m)}: {m.id!r}" for m in new if m.id and fault(m)]
    print(*faults, f"{len(faults)} of {len(new)} messages need work in {PO}", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(update())
