import pandas as pd

from boxlattice import HyperboxClassifier


def test_frame_with_default_names_is_matched_by_name():
    model = HyperboxClassifier().fit([[0, 9], [9, 0]], ["a", "b"])
    frame = pd.DataFrame({"x1": [9, 0], "extra": [1, 1], "x0": [0, 9]})
    assert model.predict(frame).tolist() == ["a", "b"]
