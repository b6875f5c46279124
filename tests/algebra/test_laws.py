"""`Hyperbox` satisfies the built-in laws in high dimensions; tests/laws/test_verification.py has 1 to 8."""

import pytest

from boxlattice import laws

HIGH_DIMENSIONS = 10, 12, 16, 24, 32, 64


@pytest.mark.parametrize("theorem", laws.THEOREMS, ids=lambda law: law.name)
def test_theorem_holds_in_high_dimensions(theorem):
    for ndim in HIGH_DIMENSIONS:
        report = laws.check(theorem, ndim=ndim, seed=ndim, cases=100)
        assert report, str(report)


@pytest.mark.parametrize("claim", laws.REFUTED, ids=lambda law: law.name)
def test_false_claim_fails_on_its_witness(claim):
    assert claim(*claim.witness) is False
