import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console
from sklearn.exceptions import NotFittedError

from boxlattice import Hyperbox, HyperboxArray, HyperboxClassifier, presets
from boxlattice.explain import Rules
from boxlattice.strategies import Granules
from boxlattice.tabular.schema import Column
from tests.data_generators import generate_noisy_data
from tests.explain.tables import MODELS, make_mixed_table


def parse_printed_boxes(text, ndim):
    """Parse printed rules over the columns x0, x1, ... into boxes."""
    boxes = []
    for block in re.split(r"rule \d+: .*\n", text.split("\n\n")[1])[1:]:
        lower, upper = np.full(ndim, -np.inf), np.full(ndim, np.inf)
        for low, axis, relation, bound in re.findall(r"(?:(\S+) <= )?x(\d+) ([<>]?=) (\S+)", block):
            if low or relation != "<=":
                lower[int(axis)] = float(low or bound)
            if relation != ">=":
                upper[int(axis)] = float(bound)
        boxes.append(Hyperbox(lower, upper))
    return boxes


@st.composite
def draw_close_boxes(draw):
    """Draw boxes whose bounds have many digits and can be adjacent floats."""
    rng, count, ndim = (
        np.random.default_rng(draw(st.integers(0, 2**32))),
        draw(st.integers(1, 8)),
        draw(st.integers(1, 3)),
    )
    origin = draw(st.floats(-1e300, 1e300) | st.floats(-10, 10))
    spread = draw(st.sampled_from([1e-15, 1e-9, 1e-4, 1.0])) * (abs(origin) or 1e-300)
    lower, upper = np.sort(origin + spread * rng.normal(size=(2, count, ndim)), 0)
    upper = np.where(rng.random((count, 1)) < 0.5, lower, upper)
    upper[rng.random(upper.shape) < 0.1] = np.inf
    return Granules(HyperboxArray(lower, upper), rng.integers(0, 2, count), rng.integers(1, 4, count))


@given(draw_close_boxes(), st.booleans())
def test_printed_rules_contain_their_boxes_and_preserve_disjointness(granules, covering):
    ndim = granules.boxes.ndim
    # Prototypes and widened boxes can reach beyond the training rows.
    hull = granules.boxes.hull() if covering else granules.boxes[0]
    rules = Rules.of(granules, tuple(Column(f"x{axis}") for axis in range(ndim)), hull)
    exact, printed = [rule.box for rule in rules], parse_printed_boxes(str(rules), ndim)
    assert len(printed) == len(granules)
    for a, rounded_a in zip(exact, printed, strict=True):
        assert a <= rounded_a
        assert [bool(a & b) for b in exact] == [bool(rounded_a & b) for b in printed]


def test_tiny_bounds_print_distinctly():
    rules = HyperboxClassifier().fit([[1e-7], [9e-7]], ["a", "b"]).rules()
    assert [(rule.label, str(*rule.conditions)) for rule in rules] == [
        ("a", "x0 <= 1e-07"),
        ("b", "x0 >= 9e-07"),
    ]


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        (list("rgbk"), "aabb", ["c in {b, k}", "c in {g, r}"]),
        (list("rgbk"), "aaab", ["c in {b, g, r}", "c = k"]),
        (["x, y", "z", ""], "abb", ["c = 'x, y'"]),
        ([True, False], "ab", ["c = True", "c = False"]),
        (pd.Categorical(list("uvwxyz"), list("zyxwvu"), True), "aabbcc", ["c >= v", "x <= c <= w", "c <= y"]),
        (pd.to_datetime(["2020-01-01", "2021-06-01"]), "ab", ["c <= 2020-01-01", "c >= 2021-06-01"]),
        (pd.to_datetime([10.25, 99999.5], unit="s"), "ab", ["c >= 1970-01-02 03:46:39.500000"]),
        (pd.to_datetime([1.6e9 + 0.25, 1.7e9], unit="s"), "ab", ["c <= 2020-09-13 12:26:41"]),
        (pd.to_timedelta([0, 36], unit="h"), "ab", ["c <= 0 days", "c >= 1 days 12:00:00"]),
    ],
)
def test_conditions_use_decoded_values(values, labels, expected):
    X = pd.DataFrame({"c": values, "constant": 1.0, "empty": np.nan})
    actual = [
        " and ".join(map(str, rule.conditions)) for rule in presets.nphbgrc().fit(X, list(labels)).rules()
    ]
    assert set(expected) <= set(actual)


def test_to_frame_has_exact_bounds():
    X, y = generate_noisy_data(60, 2)
    model = HyperboxClassifier().fit(X, y)
    frame, granules = model.rules().to_frame(), model.granules_[model.granules_.ranking()]
    assert frame.columns.tolist() == [
        "label",
        "support",
        "coverage",
        "correct_count",
        "x0 min",
        "x0 max",
        "x1 min",
        "x1 max",
    ]
    assert np.array_equal(frame[["x0 min", "x1 min"]].clip(X.min(0), axis=1), granules.boxes.lower)
    assert np.array_equal(frame[["x0 max", "x1 max"]].clip(upper=X.max(0), axis=1), granules.boxes.upper)
    assert frame["label"].tolist() == granules.labels.tolist()


def test_to_frame_preserves_dates_and_categories():
    X, y = make_mixed_table(60)
    frame = HyperboxClassifier().fit(X, y).rules().to_frame()
    assert frame["sold min"].dropna().isin(X["sold"]).all() and frame["sold min"].notna().any()
    assert set().union(*frame["colour in"]) == set(X["colour"])


def test_note_describes_the_decision_rule():
    X, y = make_mixed_table(60)
    notes = {name: MODELS[name]().fit(X, y).rules().note for name in ("default", "nphbgrc", "refined")}
    assert "outside every rule takes the class with the most votes" in notes["default"]
    assert all("outside every rule takes the nearest" in notes[name] for name in ("nphbgrc", "refined"))
    assert [name for name, note in notes.items() if "prototypes" in note] == ["refined"]
    assert [name for name, note in notes.items() if "mean of its training rows" in note] == ["default"]
    assert "Class weights" in HyperboxClassifier(class_weight="balanced").fit(X, y).rules().note


def test_repr_truncates_and_str_prints_all_rules():
    rules = presets.nphbgrc().fit(np.arange(1000)[:, None], np.arange(1000) % 2).rules()
    assert len(re.findall(r"rule \d+:", str(rules))) == len(rules) == 1000
    assert len(re.findall(r"rule \d+:", repr(rules))) == rules._repr_html_().count("<tr>") - 1 == 20
    assert "980 more, with 98.0% of the support" in repr(rules)
    assert rules[-1] == rules[990:][9] and rules[-1].number == 999
    assert rules[5:7].to_frame().index.tolist() == [5, 6]
    assert str(rules[:0]).startswith("0 of 1,000 rules")
    with pytest.raises(IndexError):
        rules[1000]


class HtmlContent(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_names_and_labels_are_escaped():
    X = pd.DataFrame({"<i>&amp;": ["<img src=x>", "<hr>"], "$a$\x1b[31m\n": [1, 2]})
    model = HyperboxClassifier().fit(X, ["<script>", "</table><u>"])
    for value in (model.rules(), model.rules()[0], model.explain(X.iloc[0]), model.explain(X.iloc[1])):
        page = HtmlContent(value._repr_html_())
        assert not page.tags & {"i", "img", "hr", "script", "u"}
        assert "<i>&amp;" in page.text and "\x1b" not in str(value)


def test_rich_prints_text_without_parsing_markup(capsys):
    model = HyperboxClassifier().fit([[0], [1]], ["[bold]a[/b]", "c"])
    for value in (model.rules(), model.rules()[0], model.explain([0])):
        Console(width=200, color_system=None).print(value)
        assert capsys.readouterr().out == f"{value}\n"


def test_rules_follow_the_latest_fit():
    with pytest.raises(NotFittedError):
        HyperboxClassifier().rules()
    model = HyperboxClassifier().fit([[0], [5]], ["a", "b"])
    assert len(model.rules()) == 2
    assert [str(*rule.conditions) for rule in model.partial_fit([[9]], ["c"]).rules()] == [
        "x0 <= 0",
        "x0 = 5",
        "x0 >= 9",
    ]
