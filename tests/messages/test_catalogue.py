"""Whatever fails here is mended by `python -m tests.translations`, and by what that lists."""

import ast
import gettext

import pytest
from babel.messages import Message

from tests import translations

MESSAGES = {message.id: message for message in translations.read() if message.id}


def test_no_message_is_missing_or_stale():
    found = translations.messages()
    assert sorted(found.keys() - MESSAGES.keys()) == []
    assert sorted(MESSAGES.keys() - found.keys()) == []


def test_each_is_translated_with_the_fields_and_flags_of_its_template():
    faults = {text: translations.fault(message) for text, message in MESSAGES.items()}
    assert {text: fault for text, fault in faults.items() if fault} == {}


def test_the_compiled_catalogue_is_up_to_date():
    with translations.MO.open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    assert [text for text, m in MESSAGES.items() if compiled.gettext(text) != m.string] == []


@pytest.mark.parametrize(
    ("chinese", "fault"),
    [
        ("{n:,} 步，--tail {x:.3g}", None),
        ("", "untranslated"),
        ("{m:,} 步，--tail {x:.3g}", "other fields"),
        ("{n:,} 步，--tail {x}", "other fields"),
        ("{n:step|steps}，--tail {x:.3g}", "other fields"),
        ("{n:,} 步，--tial {x:.3g}", "other flags"),
        ("{n:,} 步\n--tail {x:.3g}", "other lines"),
    ],
)
def test_a_faulty_translation_is_found(chinese, fault):
    assert translations.fault(Message("{n:step|steps}, --tail {x:.3g}", chinese)) == fault


def test_the_books_terms_are_used():
    terms = {"Monte Carlo": "蒙特卡罗", "action values": "动作值", "state values": "状态值"}
    terms |= {"an episode": "回合", "returns of": "回报", "xploring starts": "Exploring Starts"}
    for english, chinese in terms.items():
        using = [m.string for text, m in MESSAGES.items() if english in text]
        assert using
        assert [text for text in using if chinese not in text] == []


def is_deferred(call):
    return ast.unparse(call.func) in ("translatable", "partial")


def test_a_template_is_given_its_values_and_is_not_glued_together():
    folders = [translations.ROOT / name for name in ("mcframe", "plugins/mcframe_builtin")]
    trees = [ast.parse(path.read_bytes()) for folder in folders for path in folder.rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call in calls:
        template, given = translations.template_of(call), {keyword.arg for keyword in call.keywords}
        assert not isinstance(template, ast.JoinedStr | ast.BinOp), ast.unparse(call)
        if isinstance(template, ast.Constant) and not ({None} & given or is_deferred(call)):
            needed = {name for name, _, _ in translations.fields(template.value)}
            assert needed <= given, ast.unparse(call)
