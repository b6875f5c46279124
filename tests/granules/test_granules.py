import pickle

import numpy as np
import pytest

from boxlattice.granules import Granules
from boxlattice.granules.granules import replace_fields

SAMPLES = Granules.atoms([[0, 0], [1, 2], [5, 5]], ["a", "a", "b"])


@pytest.mark.parametrize(
    "derive",
    [
        lambda granules: granules[:2],
        lambda granules: granules.joined([0, 0, 1]),
        lambda granules: granules.with_boxes(granules.boxes),
        lambda granules: granules.with_axis_weights([1, 2]),
        lambda granules: granules + SAMPLES,
        lambda granules: SAMPLES + granules,
        lambda granules: replace_fields(granules, support=np.ones(3)),
        lambda granules: pickle.loads(pickle.dumps(granules)),
    ],
)
def test_derived_granules_keep_are_prototypes(derive):
    assert derive(SAMPLES.mark_as_prototypes()).are_prototypes is True
    assert derive(SAMPLES).are_prototypes is False


def test_equality_respects_axis_weights_and_are_prototypes():
    def create_variants():
        weighted = [SAMPLES.with_axis_weights(weights) for weights in ([1, 2], [1, 3])]
        return [SAMPLES[:], SAMPLES.mark_as_prototypes(), *weighted]

    equalities = [[first == second for first in create_variants()] for second in create_variants()]
    assert equalities == np.eye(4, dtype=bool).tolist()
    assert len({*create_variants(), *create_variants()}) == 4
