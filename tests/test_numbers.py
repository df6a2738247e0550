import pytest

from mcframe._util.numbers import parse_number


@pytest.mark.parametrize(
    "text", ["0.25", " .25 ", "2.5e-1", "1/4", "1 / 4", "25%", "０．２５", "¼"]
)
def test_ways_to_type_a_quarter(text):
    assert parse_number(text) == 0.25
    assert parse_number("−" + text.strip()) == -0.25


@pytest.mark.parametrize("text", ["", "%", "1/", "1/0", "1/2/3", "0,25", "half"])
def test_what_is_no_number(text):
    assert parse_number(text) is None
