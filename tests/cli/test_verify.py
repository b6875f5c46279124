import pytest

from boxlattice import laws


@pytest.mark.parametrize(("is_true", "status"), [(True, 0), (False, 1)])
def test_exit_status_matches_report_verdict(run_cli, monkeypatch, is_true, status):
    @laws.law
    def check_claim(a):
        """A claim."""
        return is_true

    monkeypatch.setattr(laws, "verify", lambda: laws.check(check_claim, [1]))
    code, out, _ = run_cli("verify")
    assert code == status
    assert "check_claim" in out
