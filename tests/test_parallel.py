"""Threads, forks, interrupts, progress, and an install without a writable cache."""

import multiprocessing
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numba.core import caching
from sklearn.base import clone

from boxlattice import HyperboxClassifier, _parallel, presets, progress
from boxlattice._kernels.jit import jit_without_allocation
from tests.data_generators import generate_noisy_data

X, y = generate_noisy_data(12_000, 3, classes=3)
MODELS = [presets.nphbgrc(), presets.ihbgrc(), HyperboxClassifier()]


def fit_and_predict(model, n_jobs=None):
    fitted = clone(model).set_params(n_jobs=n_jobs).fit(X, y)
    return fitted.granules_, fitted.predict(X + 0.1).tolist()


@pytest.mark.parametrize("model", MODELS)
def test_results_do_not_depend_on_threads(model):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fit_and_predict, [model] * 3, [None, 2, -1])) == [fit_and_predict(model)] * 3


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork on this platform")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fitting_after_a_fork():
    expected = fit_and_predict(MODELS[0], 2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_and_predict, (MODELS[0], 2)).get(120) == expected


@pytest.mark.parametrize("model", MODELS)
def test_progress_increases_to_its_total(model):
    reports = []
    with progress(lambda *report: reports.append(report)):
        clone(model).fit(X, y)
    done = [done for stage, done, _ in reports if stage == reports[0][0]]
    assert done == sorted(done) and done[-1] == reports[0][2] == len(X)


def test_progress_bars_are_not_written_to_a_pipe(capsys):
    with progress():
        presets.nphbgrc().fit(X, y)
    assert not "".join(capsys.readouterr()).strip()


@pytest.fixture
def default_sigint_handler():
    # A shell starts its background jobs with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("default_sigint_handler")
@pytest.mark.parametrize("n_jobs", [None, 2])
def test_ctrl_c_ends_a_fit_and_leaves_no_model(n_jobs):
    model, reports = presets.nphbgrc().set_params(n_jobs=n_jobs), []

    def interrupt(stage, done, total):
        reports.append(done)
        if len(reports) == 1:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), progress(interrupt):
        model.fit(*generate_noisy_data(150_000, 5))
    assert max(reports) < 150_000 and not hasattr(model, "granules_")


@pytest.mark.usefixtures("default_sigint_handler")
def test_sigint_in_a_worker_thread_cancels_all_jobs():
    finished = []

    def create_job(interrupts):
        for step in range(500):
            time.sleep(0.01)
            if interrupts and step == 10:
                signal.raise_signal(signal.SIGINT)
            yield 1
        finished.append(True)

    with pytest.raises(KeyboardInterrupt), _parallel.set_temporarily(_parallel.thread_count, 2):
        _parallel.run_jobs("sleep", [create_job(True), create_job(False)], 1000)
    assert not finished


def test_kernels_compile_without_a_writable_cache_directory(monkeypatch):
    def raise_permission_error(self):
        raise PermissionError

    def add_pair(values):
        return values[0] + values[1]

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", raise_permission_error)
    compiled = jit_without_allocation(add_pair)
    assert compiled(np.ones(2)) == 2 and compiled.stats.cache_path is None
