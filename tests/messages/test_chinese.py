import csv
import json
import os
import re
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from babel.messages import Catalog
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from rich.cells import cell_len

import mcframe
from mcframe.cli import COMMANDS
from mcframe.messages import languages, sentences, words
from mcframe.messages.line_breaks import CLOSING, has_chinese
from mcframe.report.pictures import fonts
from mcframe.report.web import bundle
from tests import translations
from tests.browsing import Page, playground
from tests.support import COMMAND, ROOT, numbers_of, process

RUN = "run book-3x3 --steps 300 --interpret"
# No English sentence does without these, and no name, flag or statement of ours has them.
ENGLISH = re.compile(
    r"(?<![\w`-])(the|an|of|is|are|and|with|for|in|it|its|not|no|has|this|that|at|by|to|usage|"
    r"options|default|required|error|warning|steps|states?|values|policy is)(?![\w`:=-])",
    re.IGNORECASE,
)
needs_font = pytest.mark.skipif(not fonts.chinese_font(False), reason="no Chinese font")


def english_in(text):
    assert has_chinese(text)
    typed = re.sub("=VALUES|steps、episodes|state, action", "", text)
    return [line for line in typed.splitlines() if ENGLISH.search(line)]


@pytest.fixture
def locale(monkeypatch):
    def set_to(**variables):
        for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
            monkeypatch.delenv(name, raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_to


@pytest.fixture
def installed_fonts(monkeypatch):
    def set_to(listed, files=()):
        monkeypatch.setattr(fontManager, "ttflist", listed)
        monkeypatch.setattr(fonts, "findSystemFonts", lambda: files)
        fonts.chinese_font.cache_clear()
        fonts.say_how_to_get_one.cache_clear()

    yield set_to
    fonts.chinese_font.cache_clear()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh_CN"),
        ({"LANG": "zh_TW.UTF-8"}, "zh_CN"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_MESSAGES": "en_US"}, "en"),
        ({"LANG": "en_US", "LC_ALL": "zh_CN.GBK"}, "zh_CN"),
        ({"LANG": "en_US", "LANGUAGE": "fr:zh_CN:en"}, "zh_CN"),
        ({"LANGUAGE": "zh_CN", "LC_ALL": "C"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "MCFRAME_LANG": "en"}, "en"),
        ({"LANG": "C", "MCFRAME_LANG": "ZH-Hans"}, "zh_CN"),
        ({"LANG": "zh_CN.UTF-8", "MCFRAME_LANG": ""}, "zh_CN"),
    ],
)
def test_the_variable_outranks_the_locale(locale, variables, expected):
    locale(**variables)
    assert languages.language() == expected


def test_the_flag_stands_anywhere_and_outranks_the_variable(cli, monkeypatch):
    for command in ("--lang zh solve book-3x3", "solve --lang=zh_CN book-3x3"):
        assert "最优策略" in cli(command).out
    assert "Optimal policy" in cli("solve book-3x3").out
    monkeypatch.setenv("MCFRAME_LANG", "zh")
    assert "Optimal policy" in cli("solve book-3x3 --lang en").out
    assert cli("solve book-3x3 --lang fr") == (2, "", "--lang 必须是 en 或 zh，不能是 'fr'。\n")
    monkeypatch.setenv("MCFRAME_LANG", "fr")
    assert "MCFRAME_LANG must be en or zh" in cli("solve book-3x3").err


@pytest.mark.parametrize(
    "command",
    [
        *(f"{name} --help" for name in ("", *COMMANDS, "plugins new", "plugins check")),
        f"{RUN} --trace --q --paths 2",
        "run book-3x3 --algo basic --textbook --rollouts 1 --length 3 --trace --interpret",
        "solve book-3x3 --trace",
        "solve key-and-door --epsilon 0.1",
        "solve cs188-book --sweep noise=0,0.2",
        "evaluate random-walk uniform --episodes 5 --interpret",
        "compare book-3x3 --algo es --algo egreedy --steps 200 --seeds 2 --jobs 1 --interpret",
        "compare random-walk --evaluate uniform --episodes 5 --seeds 2 --jobs 1 --interpret",
        "compare --config clif",
        "compare cliff --plot-range 1",
        "compare cliff --plot a.png --plot-range x 1",
        "check teleports recycling-robot coins",
        "worlds",
        "plugins",
        "figure 5.7",
        "run clif",
        "run book-3x3 --stpes 3",
        "run book-3x3 --steps x",
        "run book-3x3 --steps",
        "run book-3x3 --q=1",
        "run book-3x3 --algo nope",
        "solve",
        "solve a b",
        "slove",
        "",
        "solve book-3x3 --set gama",
        "solve garnet --set size=2",
        "solve track:missing",
        "solve book-3x3 --plot missing/a.png",
    ],
)
def test_no_english_is_left(cli, command):
    done = cli("--lang zh " + command)
    assert english_in(done.out + done.err) == []


def test_that_check_finds_english(cli):
    assert len(english_in("中" + cli(RUN).out)) > 3


def test_marks_are_chinese_and_their_csv_is_not(cli, locale):
    np.save("q.npy", mcframe.solve(mcframe.load_world("book-3x3", gamma=0.5)).q)
    Path("none.csv").write_text("hello")
    locale(LANG="zh_CN.UTF-8")
    assert english_in(cli("grade book-3x3 q.npy").out) == []
    assert english_in(cli("grade book-3x3 q.npy none.csv --csv m.csv --html m.html").out) == []
    page = Path("m.html").read_text("utf-8")
    assert '<html lang="zh-CN">' in page
    assert english_in(re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page)) == []
    assert not has_chinese(Path("m.csv").read_text("utf-8"))
    cli("grade book-3x3 q.npy --csv m.csv --lang zh")
    [row] = csv.DictReader(Path("m.csv").read_text("utf-8-sig").splitlines())
    assert (row["causes"], "折扣因子" in row["advice"]) == ("gamma", True)


def test_the_locale_leaves_json_as_it_was(cli, locale):
    english = numbers_of(cli(f"{RUN} --json").json)
    locale(LANG="zh_CN.UTF-8")
    assert numbers_of(cli(f"{RUN} --json").json) == english
    result = mcframe.run("book-3x3", steps=300, interpret=True)
    assert has_chinese(result.verdict)
    assert numbers_of(result) == english
    chinese = numbers_of(cli(f"{RUN} --json --lang zh").json)
    assert chinese["verdict"] == result.verdict
    assert {key for key in english if chinese[key] != english[key]} <= {"verdict", "notes"}


def test_a_stored_run_is_english_and_is_shown_in_the_readers_language(cli):
    verdict = cli(f"{RUN} --json").json["verdict"]
    cli(f"{RUN} --out a.run --lang zh")
    with zipfile.ZipFile("a.run") as archive:
        assert json.loads(archive.read("mcframe-run.json"))["verdict"] == verdict
    assert cli("show a.run --json").json["verdict"] == verdict
    assert english_in(cli("show a.run --lang zh").out) == []


def test_the_english_that_0_1_stored_still_shows(cli):
    stored = [*(ROOT / "tests/promises/0.1").glob("*.run")]
    assert stored
    for path in stored:
        verdict = json.loads(zipfile.Path(path, "mcframe-run.json").read_text())["verdict"]
        assert verdict in cli("show --lang zh", path).words


def test_spaces_stand_only_beside_latin_letters_and_digits():
    with languages.speaking("zh_CN"):
        assert words("{title}: no change.", title="x") == "x：没有变化。"
        assert words("Wrote {files:and}", files=["a", "甲", "乙"]) == "已写入 a 和甲和乙"
        assert words("Actions: {actions}", actions=["上 下", "b"]) == "动作：上 下、b"
    assert sentences(["一。", "Two.", "三。"]) == "一。Two. 三。"


@pytest.mark.parametrize("width", range(40, 46))
def test_lines_are_filled_and_none_begins_with_punctuation(cli, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = cli("solve book-3x3 --trace --traced 1 --lang zh").out.split("\n\n")[0].splitlines()
    assert len(lines) > 4
    assert all(width - 10 <= cell_len(line) <= width for line in lines[2:-1])
    assert not any(line[0] in CLOSING for line in lines)


def test_a_stream_without_chinese_gets_english_and_a_gbk_one_chinese():
    done = process("solve book-3x3 --lang zh", env={"PYTHONIOENCODING": "ascii"})
    assert "Optimal policy" in done.stdout
    assert done.stderr.count("PYTHONIOENCODING=utf-8") == 1
    with Path("out").open("wb") as file:
        environment = {**os.environ, "PYTHONIOENCODING": "gbk", "MCFRAME_LANG": "zh"}
        subprocess.run([*COMMAND, "solve", "book-3x3"], stdout=file, env=environment, check=True)
    assert "最优策略" in Path("out").read_text("gbk")


PLUGIN = """
from pathlib import Path
from mcframe.plugin import *

add_translations(Path(__file__).parent / "locale")

def tired(run, naps):
    raise InputError(words("Tired after {n:nap|naps}.", n=naps))

@hookimpl
def mcframe_plugins():
    naps = Option("naps", 2, "How many naps.")
    return [Algorithm("tired", tired, "Gives up", options=[naps], compiled=False)]
"""


@pytest.fixture
def plugin(monkeypatch):
    monkeypatch.setattr(languages, "folders", [*languages.folders])
    catalogue = Catalog(locale="zh_CN")
    pairs = {"Gives up": "放弃", "How many naps.": "小睡的次数。", "Plugin": "别的"}
    pairs |= {"Tired after {n:nap|naps}.": "睡了 {n:,} 次还是累。", "{n} cats": "{m} 只猫"}
    for pair in pairs.items():
        catalogue.add(*pair)
    (folder := Path("locale/zh_CN/LC_MESSAGES")).mkdir(parents=True)
    (folder / "tired.mo").write_bytes(translations.compiled(catalogue))
    Path("tired.py").write_text(PLUGIN)


def test_a_plugin_brings_translations_and_changes_none_of_ours(cli, plugin):
    listed = cli("plugins --plugin tired.py --lang zh").out
    assert ("放弃" in listed, "别的" in listed) == (True, False)
    assert "小睡的次数。默认为 2。" in cli("run --help --plugin tired.py --lang zh").out
    assert "睡了 2 次还是累。" in cli("run book-3x3 --algo tired --plugin tired.py --lang zh").err
    assert "Tired after 2 naps." in cli("run book-3x3 --algo tired --plugin tired.py").err
    with languages.speaking("zh_CN"):
        assert words("{n} cats", n=3) == "3 cats"


def test_workers_speak_the_language_of_each_study(cli, plugin):
    study = "compare book-3x3 --algo tired --plugin tired.py --seeds 2 --jobs 2"
    assert "Tired after 2 naps." in cli(study).err
    done = cli(study + " --lang zh")
    assert "睡了 2 次还是累。" in done.err
    assert english_in(done.out + done.err) == []


def test_a_page_has_a_translation_for_each_text_of_its_scripts(cli):
    scripts = bundle.SCRIPTS.rglob("*.js")
    wanted = {text for script in scripts for text in translations.written_in(script)}
    cli(f"{RUN} --html a.html --lang zh")
    page = Path("a.html").read_text("utf-8")
    catalogue = json.loads(re.search(r'id="catalogue".*?>(.*?)</script>', page)[1])
    assert (catalogue.keys(), catalogue["Undo"]) == (wanted, "撤销")
    assert '<html lang="zh-CN">' in page
    assert english_in(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", page)) == []


def test_the_playground_is_chinese(browser):
    with playground("book-3x3", "--lang", "zh") as url:
        page = Page(browser, url)
        page.shows(".caption", "从起点出发")
        shown = page.browser.execute_script("return document.body.innerText")
        assert "每个回合后都做策略改进" in page.text("body :not(script)")
        assert english_in(shown) == []
        page.write("textarea", "gama 1")
        page.shows("body :not(script)", "是不是想写 `gamma`？")
        page.browser.get("about:blank")


def texts_of(figure):
    return "\n".join(text.get_text() for text in figure.findobj(Text))


@needs_font
def test_a_picture_is_chinese(monkeypatch):
    monkeypatch.setenv("MCFRAME_LANG", "zh")
    figure = mcframe.run("book-3x3", steps=300, interpret=True).plot("a.png", paths=1, q=True)
    assert "学到的状态值" in texts_of(figure)
    assert english_in(texts_of(figure)) == []
    assert fonts.chinese_font(True) in figure.axes[0].title.get_fontfamily()


@needs_font
def test_a_font_is_found_by_its_characters_even_if_it_is_new(installed_fonts):
    chinese = next(f for f in fontManager.ttflist if f.name == fonts.chinese_font(False))
    latin = [font for font in fontManager.ttflist if "mpl-data" in font.fname]
    installed_fonts([*latin, replace(chinese, name="Unheard Of")])
    assert fonts.chinese_font(False) == "Unheard Of"
    installed_fonts(latin, [chinese.fname])
    assert fonts.chinese_font(False) is None
    assert fonts.chinese_font(True)


@needs_font
def test_a_font_of_one_weight_draws_without_a_warning(installed_fonts, monkeypatch, caplog):
    chinese = next(f for f in fontManager.ttflist if f.name == fonts.chinese_font(False))
    latin = [font for font in fontManager.ttflist if "mpl-data" in font.fname]
    installed_fonts([*latin, replace(chinese, name="One Weight", weight=500)])
    monkeypatch.setenv("MCFRAME_LANG", "zh")
    figure = mcframe.solve("blackjack").plot("a.png")
    assert caplog.messages == []
    assert not re.search("player|dealer|ace|stick|hit", texts_of(figure))


@pytest.mark.filterwarnings("always:.*fonts-noto-cjk")
def test_with_no_font_pictures_are_english_and_it_says_once_how_to_get_one(
    cli, installed_fonts, monkeypatch
):
    installed_fonts([font for font in fontManager.ttflist if "mpl-data" in font.fname])
    monkeypatch.setenv("MCFRAME_LANG", "zh")
    done = cli("figure 5.7")
    assert done.err.count("fonts-noto-cjk") == 1
    assert english_in(done.out + done.err) == []
    assert not has_chinese(texts_of(mcframe.solve("book-3x3").plot("a.png")))
    assert "fonts-noto-cjk" not in cli("solve book-3x3 --plot a.png").err
    cli("solve gambler --set goal=4 --html a.html")
    assert 'alt="Policy' in Path("a.html").read_text("utf-8")
