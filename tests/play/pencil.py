"""Checks a playground's captions as a student would: from the numbers on the screen alone."""

import re

import pytest

NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
TERM = rf"\(*{NUMBER}\)*"
SUM = re.compile(rf"(?<= )({TERM}(?: [-+×/] {TERM})+) = ({NUMBER})")
ESTIMATE = re.compile(
    rf"(?:q|mean of )\((\w+), (\w+)\) (?:= (?:(\S[^=]*) = )?|stays at )({NUMBER})\.(?: |$)"
)
# The caption, the pinned cell's name and its table, at each beat of the episode that is shown.
BEATS = """const [done, slider, seen] = [arguments[0], document.querySelector("#beat"), []];
const texts = (parent, wanted) => [...parent.querySelectorAll(wanted)].map((e) => e.textContent);
(async () => {
    for (let beat = 0; beat <= slider.max; beat++) {
        slider.value = beat;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
        const rows = [...document.querySelectorAll("#cell tr")].map((row) => texts(row, "th, td"));
        seen.push([...texts(document, ".caption, #cell h2"), rows]);
    }
    done(seen);
})();"""


def number(text):
    return float(text.strip("●✕%").replace("−", "-"))


def numbers(text):
    return [*map(float, re.findall(NUMBER, text))]


def rounded(value):
    """As a caption's four digits may have it."""
    return pytest.approx(value, rel=6e-4, abs=1e-12)


class Pencil:
    """It keeps its own `q` and batch `means`, by state and action, from caption to caption."""

    def __init__(self, gamma):
        self.gamma, self.q, self.means, self.captions = gamma, {}, {}, []

    def follow(self, page):
        self.rewards, self.g = [], 0.0
        for caption, state, table in page.browser.execute_async_script(BEATS):
            self.captions.append(caption := caption.replace("−", "-"))
            self.check_sums(caption)
            self.check_return(caption)
            self.check_estimate(caption)
            self.check_table(state, table)

    def check_sums(self, caption):
        """A calculator gives the very digits that are shown, and no product is left unchecked."""
        for terms, result in SUM.findall(caption):
            value = eval(terms.replace("×", "*"))
            by_hand = float(f"{value * (1 + 1e-13):.4g}")
            assert by_hand == pytest.approx(float(result), rel=1e-12, abs=1e-8), caption
        assert "×" not in SUM.sub("", caption), caption

    def check_return(self, caption):
        if paid := re.match(rf"t = \d+: \w+ pays ({NUMBER})", caption):
            self.rewards.append(float(paid[1]))
        if back := re.match(r"t = (\d+): g = (.*?)\. ", caption):
            *given, g = numbers(back[2])
            assert given == rounded([self.rewards[int(back[1])], self.gamma, self.g]), caption
            self.g = g
        if ahead := re.search(r"r \+ γ (?:max )?q\((\w+), (\S+)\).*? = (.*?) =", caption):
            state, action, terms = ahead.groups()
            actions = ["go", "rest"] if action == "·" else [action]
            later = max(self.q.get((state, one), 0) for one in actions)
            assert numbers(terms)[:3] == rounded([self.rewards[-1], self.gamma, later]), caption

    def check_estimate(self, caption):
        """A sum starts from the pair's last result."""
        if "The batch is full" in caption:
            self.q, self.means = self.q | self.means, {}
        if re.search("It counts|δ reaches", caption):
            *pair, terms, new = ESTIMATE.findall(caption)[-1]
            known = self.means if "batch mean" in caption else self.q
            if terms:
                old = numbers(terms)[terms.startswith("(")]
                assert old == rounded(known.get((*pair,), 0)), caption
            known[(*pair,)] = float(new)

    def check_table(self, state, table):
        """It has the captions' results at once, and v = Σ π q."""
        if not table:
            return
        headings, *rows, value = table
        rows = [dict(zip(headings, row, strict=True)) for row in rows]
        for row in rows:
            pair = state, row["Action"].split()[-1]
            assert number(row["Learned q"]) == rounded(self.q.get(pair, 0)), self.captions[-1]
            if pair in self.means:
                assert number(row["Batch mean"]) == rounded(self.means[pair])
        terms = [number(row["Policy"]) / 100 * number(row["Learned q"]) for row in rows]
        slack = 3e-3 * sum(map(abs, terms))
        assert number(value[2]) == pytest.approx(sum(terms), abs=slack), self.captions[-1]
