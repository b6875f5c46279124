"""Products, Intervals' Numbers, valuations and the classifier on them."""

import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV

from boxlattice import Hyperbox, LatticeClassifier, laws, presets
from boxlattice.lattices import IntervalsNumber, LinearValuation, Product, SigmoidValuation, compute_inclusion

NUMBERS = [
    IntervalsNumber(levels) for levels in ([None, None], [(0, 1), None], [(0, 3), (1, 1)], [(2, 3), (2, 3)])
]
BOXES = [Hyperbox.empty(1), Hyperbox([0], [1]), Hyperbox([2], [2])]
PRODUCTS = [Product(box=box, tags=frozenset(tags)) for box in BOXES for tags in ("", "a")]


@pytest.mark.parametrize("elements", [NUMBERS, PRODUCTS])
def test_laws_and_round_trips(elements):
    assert laws.check(laws.LATTICE, elements).ok
    for kind in ("join", "meet"):
        for valuation in (None, LinearValuation(2), SigmoidValuation()):
            measure = partial(compute_inclusion, kind=kind, valuation=valuation)
            assert laws.check(laws.make_inclusion_laws(measure), elements).ok
    for element in elements:
        assert {element} == {eval(repr(element)), pickle.loads(pickle.dumps(element))}


def test_generated_elements_are_absorptive():
    elements = laws.products(number=laws.intervals_numbers(), tags=st.frozensets(st.booleans()))
    assert laws.check(laws.LATTICE[-1], elements, cases=20).ok


def test_errors_name_both_sides():
    with pytest.raises(ValueError, match=r"\['a'\] and \['b'\]"):
        Product(a=1) | Product(b=1)
    with pytest.raises(ValueError, match="2 and 1"):
        NUMBERS[1] & IntervalsNumber([(0, 1)])
    with pytest.raises(ValueError, match=r"level 1.*level 0"):
        IntervalsNumber([(0, 1), (0, 2)])
    with pytest.raises(TypeError, match="int has no valuation"):
        compute_inclusion(1, 2)


def test_html_escapes_text():
    assert "<b>" not in Product(**{"<b>": frozenset({"<b>"})})._repr_html_()


def test_atomic_boxes_agree_with_nphbgrc():
    rng = np.random.default_rng(0)
    X, y = rng.random((120, 3)), rng.integers(3, size=60)
    boxes = [Hyperbox.point(row) for row in X]
    reference = presets.nphbgrc().set_params(scale=None).fit(X[:60], y)
    model = LatticeClassifier().fit(boxes[:60], y)
    assert {granule.element for granule in model.granules_} == set(reference.granules_.boxes)
    distances = np.sort([[box >> granule.element for granule in model.granules_] for box in boxes[60:]])
    is_untied = distances[:, 1] - distances[:, 0] > 1e-9
    assert is_untied.sum() > 40
    assert (model.predict(boxes[60:]) == reference.predict(X[60:]))[is_untied].all()


def test_lattice_types_and_laws_load_no_heavy_package():
    code = "import sys, boxlattice.lattices, boxlattice.laws; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "sklearn", "pandas"} & set(loaded)


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_grid_search_on_bit_masks(container):
    search = GridSearchCV(LatticeClassifier(), {"valuation": [int.bit_count]}, cv=2)
    search.fit(container([4, 1, 8, 2] * 2), list("abab" * 2))
    assert {granule.element for granule in search.best_estimator_.granules_} == {12, 3}
    assert pickle.loads(pickle.dumps(search)).predict([12, 3]).tolist() == ["a", "b"]


@pytest.mark.parametrize(("labels", "expected"), [("abb", "b"), ("baa", "a"), ("ab", "a"), ("ba", "b")])
def test_contradictory_duplicates_use_majority_then_row_order(labels, expected):
    model = LatticeClassifier().fit([frozenset({1})] * len(labels), list(labels))
    assert model.predict([frozenset({1})]).tolist() == [expected]
