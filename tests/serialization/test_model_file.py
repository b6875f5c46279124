import copy
import json
import os
import stat

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from boxlattice import HyperboxArray, HyperboxClassifier, HyperboxForest, load, presets, save
from boxlattice.strategies import Join, Pure
from tests.data_generators import generate_noisy_data
from tests.explain.tables import MODELS, make_mixed_table

ESTIMATORS = MODELS | {
    "preset refined": presets.refined,
    "shuffled": lambda: presets.nphbgrc(3),
    "weighted": lambda: HyperboxClassifier(class_weight={"low": 1, "mid": 0.1, "top": 7}, n_jobs=2),
    "forest": lambda: HyperboxForest(10, class_weight="balanced", random_state=0),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def save_and_load(model, path, **options):
    save(model, path, **options)
    return load(path)


def assert_same_predictions(loaded, model, X):
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X), strict=True)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_round_trips(name, path):
    model, queries = ESTIMATORS[name]().fit(*make_mixed_table(90, 0, 0.05)), make_mixed_table(200, 1, 0.1)[0]
    loaded, text = save_and_load(model, path), path.read_text()
    assert_same_predictions(loaded, model, queries)
    assert type(loaded) is type(model) and loaded.get_params() == model.get_params()
    assert loaded.encoding_ == model.encoding_ and vars(loaded).keys() == vars(model).keys()
    if name != "forest":
        assert loaded.granules_ == model.granules_ and str(loaded.rules()) == str(model.rules())
        assert str(loaded.explain(queries.iloc[0])) == str(model.explain(queries.iloc[0]))
    save(loaded, path)
    assert path.read_text() == text


@pytest.mark.parametrize("name", ["default", "nphbgrc", "forest"])
def test_partial_fit_resumes_if_the_samples_were_saved(name, path):
    (X, y), model = make_mixed_table(120), ESTIMATORS[name]()
    model.partial_fit(X[:90], y[:90]).partial_fit(X[90:100], y[90:100])
    with pytest.raises(ValueError, match="samples=True"):
        save_and_load(model, path).partial_fit(X[100:], y[100:])
    with pytest.raises(ValueError, match="loaded without its training rows"):
        save(load(path), path, samples=True)
    loaded = save_and_load(model, path, samples=True).partial_fit(X[100:], y[100:])
    assert_same_predictions(loaded, model.partial_fit(X[100:], y[100:]), make_mixed_table(200, 1)[0])


def test_training_rows_are_saved_only_on_request(path):
    model = HyperboxClassifier().fit([[0], [0.123456789], [1], [5]], list("aaab"))
    for samples in (False, True):
        save(model, path, samples=samples)
        assert ("0.123456789" in path.read_text()) == samples


@pytest.mark.parametrize("name", ["default", "nphbgrc", "forest"])
@pytest.mark.parametrize("scale", [1e308, 1e-308, 1e-320])
def test_extreme_floats_are_exact(name, scale, path):
    X, y = generate_noisy_data(40, 2)
    X = X / np.abs(X).max() * scale
    model = ESTIMATORS[name]().fit(X, y)
    loaded = save_and_load(model, path, samples=True)
    assert loaded.samples_ == model.samples_
    assert_same_predictions(loaded, model, X * 0.9)


@pytest.mark.parametrize("name", ["default", "forest"])
def test_unbounded_intervals_are_strict_json(name, path):
    X, y = generate_noisy_data(30, 2)
    boxes = HyperboxArray(np.where(X < -1, -np.inf, X), np.where(X > 1, np.inf, X + 0.1))
    model = ESTIMATORS[name]().fit(boxes, y)
    assert_same_predictions(save_and_load(model, path, samples=True), model, boxes)
    json.loads(path.read_text(), parse_constant=pytest.fail)


def test_large_arrays_are_base64_and_exact(path):
    X, y = generate_noisy_data(600, 20)
    model = presets.ihbgrc().fit(X, y)
    assert save_and_load(model, path).granules_ == model.granules_ and "base64" in path.read_text()


def test_random_state_keeps_its_state(path):
    forest = HyperboxForest(2, random_state=np.random.RandomState(1)).fit(*generate_noisy_data(20, 2))
    assert save_and_load(forest, path).random_state.random() == forest.random_state.random()


def test_a_users_strategy_is_not_needed_to_predict(path):
    def admit_small_boxes(offer):
        return offer.joined.volume < 2

    X, y = generate_noisy_data(40, 2)
    model = HyperboxClassifier(Join(admit=Pure() & admit_small_boxes)).fit(X, y)
    loaded = save_and_load(save_and_load(model, path), path)
    assert_same_predictions(loaded, model, X + 0.1)
    with pytest.raises(ValueError, match=r"callable admit_small_boxes.*set_params"):
        clone(loaded).fit(X, y)
    assert loaded.set_params(strategy=model.strategy).fit(X, y).granules_ == model.granules_


def test_unsupported_model_raises_and_keeps_the_old_file(path):
    X, y = generate_noisy_data(20, 2)
    custom = HyperboxClassifier(distance=lambda queries, granules, _: queries.pairwise(granules.boxes)).fit(
        X, y
    )
    path.write_text("old")
    for model, error, message in [
        (custom, ValueError, "distance .* is your own code"),
        (copy.copy(custom).set_params(distance="max"), ValueError, "is your own code"),
        (
            HyperboxClassifier().fit(X, y).set_params(scale="log"),
            ValueError,
            "cannot be saved: parameters.scale",
        ),
        (HyperboxClassifier(), NotFittedError, "not fitted"),
        (make_pipeline(HyperboxClassifier()).fit(X, y), TypeError, "not a Pipeline"),
    ]:
        with pytest.raises(error, match=message):
            save(model, path)
    assert path.read_text() == "old"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def raise_disk_full(_):
        raise OSError("No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        save(HyperboxClassifier().fit([[0]], [0]), path)
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


def test_saving_keeps_a_link_and_a_mode(path):
    link, model = path.with_name("link.json"), HyperboxClassifier().fit([[0]], [0])
    path.touch(0o600)
    link.symlink_to(path)
    save(model, str(link))
    assert (
        link.is_symlink() and stat.S_IMODE(path.stat().st_mode) == 0o600 and load(path).predict([[1]]) == [0]
    )
    with pytest.raises(FileNotFoundError, match="no directory"):
        save(model, path.parent / "absent" / "model.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: b"", "not valid JSON"),
        (lambda text: b"\x80\x04\x95pickle", "not a saved boxlattice model"),
        (lambda text: b"[" * 100_000, "not valid JSON"),
        (lambda text: b"[1, 2]", "not a saved boxlattice model"),
        (lambda text: b'{"version": 1}', "not a saved boxlattice model"),
        (lambda text: text.replace(b'"version":2', b'"version":3'), "version 3.* upgrade"),
        (lambda text: text.replace(b'"support":[1.0', b'"support":[NaN'), "contains NaN"),
        (
            lambda text: text.replace(b'"class":[0', b'"class":[2'),
            r"boxes\.class must contain integers from 0 to 1",
        ),
        (lambda text: text.replace(b'"decision":{"rule"', b'"other":{"rule"'), "decision is missing"),
        (lambda text: text.replace(b'"join"', b'"os.system"'), r"strategy\.role must be one of"),
    ],
)
def test_invalid_file_raises_a_clear_error(change, message, path):
    save(presets.nphbgrc().fit([[0], [1]], ["a", "b"]), path)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(ValueError, match=rf"model\.json.*{message}"):
        load(path)


def test_a_file_that_an_editor_saved_still_opens(path):
    model = HyperboxClassifier().fit([[0], [1]], ["é", "ß"])
    save(model, path)
    text = json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True, ensure_ascii=False)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert_same_predictions(load(path), model, [[0], [1]])


def generate_corruptions(value):
    """Copies of a JSON value that each have one corruption; in a list, only the first and last elements change."""
    yield from (None, "text", -1, 10**400, 0, 99, 0.5, [], {}, [value])
    if isinstance(value, float):
        yield from (1e14, -1e14, 1e30, 1.7e308, -1.7e308, 5e-324)
    elif isinstance(value, dict):
        for key in value:
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: corrupted} for corrupted in generate_corruptions(value[key]))
    elif isinstance(value, list) and value:
        yield from (value[1:], value + value[-1:], value[::-1])
        yield from ([*value[:-1], corrupted] for corrupted in generate_corruptions(value[-1]))
    elif isinstance(value, str):
        yield value[:-4]


@pytest.mark.parametrize(
    "model", [presets.compact(), HyperboxClassifier(), HyperboxForest(1, random_state=0)]
)
def test_single_corruption_raises_or_gives_a_valid_model(model, path):
    X = pd.DataFrame({"a": [0.0, 1, 2, 3, 4, 5], "b": list("uvuvuv")})
    save(model.fit(X, list("ppqqrr")), path, samples=True)
    rejected_count, documents = 0, list(generate_corruptions(json.loads(path.read_text())))
    for document in documents:
        path.write_text(json.dumps(document))
        try:
            loaded = load(path)
        except ValueError as error:
            assert "model.json" in str(error)
            rejected_count += 1
        else:
            probabilities = loaded.predict_proba(
                np.array([[np.nan, np.nan], [1, 2], [4.5, np.nan], [1.5, np.nan]])
            )
            assert probabilities.sum(1) == pytest.approx(1), document
    assert rejected_count > 0.7 * len(documents)
