import subprocess
import sys

import numpy as np
import pytest

from boxlattice import HyperboxArray, laws
from boxlattice.strategies import Granules, Isolate, Join, Prune

ALL_LAWS = [
    laws.COVERAGE,
    laws.PURITY,
    laws.SUPPORT_CONSERVATION,
    laws.ROW_ORDER_INVARIANCE,
    laws.SCALE_INVARIANCE,
    laws.IDEMPOTENCE,
]


def join_classes(granules, samples):
    return granules.joined(granules.codes)


def expand_boxes(granules, samples):
    return granules.with_boxes(granules.boxes.expand(1))


def test_isolate_passes():
    assert laws.check_strategy(Isolate(), [laws.COVERAGE, laws.PURITY, laws.ROW_ORDER_INVARIANCE], cases=100)


def test_identity_passes_every_law():
    assert laws.check_strategy(lambda granules, samples: granules, ALL_LAWS, unbounded=True, cases=40)


@pytest.mark.parametrize(
    ("strategy", "law", "max_row_count"),
    [
        (Join(), laws.ROW_ORDER_INVARIANCE, 6),
        (Join().then(Prune()), laws.COVERAGE, 6),
        (join_classes, laws.PURITY, 3),
        (lambda granules, samples: granules + granules, laws.SUPPORT_CONSERVATION, 1),
        (expand_boxes, laws.SCALE_INVARIANCE, 1),
        (expand_boxes, laws.IDEMPOTENCE, 1),
    ],
)
def test_counterexample_is_small_replayable_and_drawn(strategy, law, max_row_count):
    (result,) = laws.check_strategy(strategy, law).results
    (samples,) = result.counterexample
    assert result.verdict == "refuted" and len(samples) <= max_row_count
    replayed = eval(repr(samples), {"Granules": Granules})
    assert replayed == samples and not result.law(replayed)
    assert "<svg" in samples._repr_html_()


def test_unbounded_samples_print_as_code():
    def is_bounded(strategy, samples):
        return np.isfinite(strategy.run(samples).boxes.upper).all()

    assert laws.check_strategy(join_classes, is_bounded, intervals=True, cases=50)
    (samples,) = laws.check_strategy(join_classes, is_bounded, unbounded=True).results[0].counterexample
    assert eval(repr(samples), {"Granules": Granules, "HyperboxArray": HyperboxArray}) == samples


def test_invalid_strategy_result_is_an_error():
    (result,) = laws.check_strategy(lambda granules, samples: None, laws.COVERAGE, cases=10).results
    assert result.verdict == "error" and "must return Granules" in result.detail


def test_law_with_other_parameters_is_rejected():
    with pytest.raises(TypeError, match=r"must take \(strategy, samples\)"):
        laws.check_strategy(Join(), laws.PARTIAL_ORDER)


def test_laws_about_boxes_load_no_heavy_module():
    code = (
        "import sys; from boxlattice import laws; laws.check(lambda a: a < a, cases=9); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "sklearn", "pandas"} & set(loaded.split())
