import sys

import attrs
import pytest

from boxlattice import laws
from boxlattice.laws import verification

TRIANGLE = laws.REFUTED[1]


@pytest.fixture(scope="module")
def report():
    return laws.verify()


def get_verdicts(report, law):
    return {result.verdict: result.dimensions for result in report.results if result.law == law}


def test_every_theorem_is_tested_and_proved(report):
    assert report.ok, str(report)
    for theorem in laws.THEOREMS:
        assert get_verdicts(report, theorem) == {"tested": tuple(range(1, 9)), "proved": ()}
        assert any(result.all_dimensions for result in report.results if result.law == theorem)


def test_false_claims_report_witness_and_true_dimensions(report):
    refuted = {r.law: r.counterexample for r in report.results if r.verdict == "refuted"}
    assert refuted == {claim: claim.witness for claim in laws.REFUTED}
    true_in_one_dimension = [
        claim.name for claim in laws.REFUTED if get_verdicts(report, claim).get("proved") == (1,)
    ]
    assert true_in_one_dimension == ["max_is_asymmetric", "max_triangle", "max_grows_with_box"]


def test_report_fits_80_columns_without_wrapping_names(report):
    text = str(report)
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= 80
    assert all(law.name in text for law in laws.THEOREMS + laws.REFUTED)


def verify_only(monkeypatch, theorems=(), claims=()):
    monkeypatch.setattr(verification, "THEOREMS", theorems)
    monkeypatch.setattr(verification, "REFUTED", claims)
    return laws.verify()


def test_a_false_theorem_fails(monkeypatch):
    assert not verify_only(monkeypatch, theorems=[TRIANGLE])


def test_a_refuted_claim_that_holds_fails(monkeypatch):
    assert not verify_only(monkeypatch, claims=[laws.LATTICE[0]])


def test_invalid_witness_fails(monkeypatch):
    claim = laws.REFUTED[3]
    assert not verify_only(monkeypatch, claims=[attrs.evolve(claim, witness=claim.witness[:1] * 3)])


def test_inexpressible_theorem_is_only_tested(monkeypatch):
    report = verify_only(monkeypatch, theorems=[laws.law(lambda a: hash(a) == hash(a | a))])
    assert report.ok
    assert "tested only" in str(report)


def test_without_z3_tests_and_reports_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    report = verify_only(monkeypatch, laws.LATTICE[:1], [TRIANGLE])
    assert report.ok
    assert [result.verdict for result in report.results] == ["tested", "refuted"]
    assert "pip install z3-solver" in report.note
