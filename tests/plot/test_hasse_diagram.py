from itertools import count

import numpy as np
import pytest

from boxlattice import Hyperbox, plot


def get_edges(ax):
    names = {tuple(text.get_position()): text.get_text() for text in ax.texts}
    return {(names[tuple(line[0])], names[tuple(line[-1])]) for line in ax.collections[0].get_segments()}


def test_intervals_form_the_pentagon_lattice():
    p, q, r = Hyperbox([0], [0]), Hyperbox([2], [2]), Hyperbox([0], [1])
    ax = plot.hasse([p | q, q, p & q, r, p, q | r])
    chain = {("∅", "[0,0]"), ("[0,0]", "[0,1]"), ("[0,1]", "[0,2]")}
    assert get_edges(ax) == chain | {("∅", "[2,2]"), ("[2,2]", "[0,2]")}


@pytest.mark.parametrize("seed", range(5))
def test_edges_are_the_covering_relation_and_ascend(seed):
    rng = np.random.default_rng(seed)
    sets = {frozenset(np.flatnonzero(rng.random(5) < 0.5).tolist()) for _ in range(14)}
    named = {f"s{number}": item for number, item in enumerate(sets)}
    ax = plot.hasse(named)
    pairs = [(a, b) for a in named for b in named if named[a] < named[b]]
    assert get_edges(ax) == {(a, b) for a, b in pairs if not any(named[a] < c < named[b] for c in sets)}
    for line in ax.collections[0].get_segments():
        assert (np.diff(line[:, 1]) >= 1).all()
        for x, y in (text.get_position() for text in ax.texts):
            assert not line[0, 1] < y < line[-1, 1] or abs(np.interp(y, line[:, 1], line[:, 0]) - x) > 0.02


def test_equal_elements_share_a_plain_text_node():
    ax = plot.hasse({r"$\a$": {1}, "<b>": {1}})
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.texts] == [r"$\a$ = <b>"]


def test_empty_infinite_or_intransitive_input_raises():
    class CyclicOrder(int):
        def __le__(self, other):
            return (other - self) % 3 < 2

    for elements, message in (
        ([], "none"),
        (count(), "more than 2,000"),
        (map(CyclicOrder, range(3)), "transitive"),
    ):
        with pytest.raises(ValueError, match=message):
            plot.hasse(elements)


def test_pentagon_has_five_straight_edges():
    p, q, r = Hyperbox([0], [0]), Hyperbox([2], [2]), Hyperbox([0], [1])
    edges = plot.hasse([p, q, r, p | q, p & q]).collections[0].get_segments()
    assert [len(edge) for edge in edges] == [2] * 5
