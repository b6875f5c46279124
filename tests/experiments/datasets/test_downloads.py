"""Test scikit-learn's real fetchers against a mock URL opener, which opens no socket."""

import hashlib
import io
import json
import urllib.request
from email.message import Message
from urllib.error import URLError
from urllib.response import addinfourl

import pytest

from boxlattice.experiments import MissingDataError, load
from boxlattice.experiments.datasets.catalog import CATALOG


class MockOpener:
    """Replacement for urllib's opener. `responses` maps URL suffixes to response bodies."""

    def __init__(self):
        self.responses, self.requests = {}, []

    def open(self, request, *_):
        url = getattr(request, "full_url", request)
        self.requests.append(url)
        for suffix, response in self.responses.items():
            if url.endswith(suffix):
                text = response if isinstance(response, str) else json.dumps(response)
                return addinfourl(io.BytesIO(text.encode()), Message(), url, 200)
        raise URLError("no route to host")

    def add_openml_dataset(self, data_id, categories, rows):
        """Serve a data set whose `categories` are None for numeric columns; the last column is the target."""
        declared = [
            f"@attribute V{i} {'{' + values + '}' if values else 'numeric'}"
            for i, values in enumerate(categories)
        ]
        arff = "\n".join(["@relation r", *declared, "@data", *rows, ""])
        url = f"https://openml.invalid/data/{data_id}.arff"
        checksum = hashlib.md5(arff.encode()).hexdigest()
        description = {"status": "active", "format": "ARFF", "url": url, "md5_checksum": checksum}
        flags = {"is_ignore": "false", "is_row_identifier": "false", "number_of_missing_values": "0"}
        features = [
            {"index": str(i), "name": f"V{i}", "data_type": "nominal" if values else "numeric", **flags}
            | {"is_target": str(i == len(categories) - 1).lower()}
            for i, values in enumerate(categories)
        ]
        self.responses |= {
            url: arff,
            f"/data/{data_id}": {"data_set_description": description},
            f"/features/{data_id}": {"data_features": {"feature": features}},
            f"/qualities/{data_id}": {"data_qualities": {"quality": []}},
        }


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("BOXLATTICE_DATA", raising=False)
    monkeypatch.setattr(urllib.request, "_opener", opener := MockOpener())
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between retries
    return opener


def test_download_is_cached(server):
    server.add_openml_dataset(1462, [None] * 4 + ["1,2"], ["0.5,1,2,3,1", "4,5,6,7,2"] * 686)
    first = load("banknote")
    server.responses, server.requests = {}, []
    assert load("banknote").X.equals(first.X)
    assert (first.classes, first.X.iloc[0, 0], server.requests) == ({"1": 686, "2": 686}, 0.5, [])
    assert "Lohweg" in first.credit


@pytest.mark.parametrize(
    ("name", "categories", "rows", "classes"),
    [
        ("sensor2", [None] * 4 + ["1,2"], ["1,2,3,4,1"] * 5456, {"1": 5456}),
        ("cancer1", [None] * 9 + ["b,m"], ["1," * 9 + "b"] * 683 + ["?," * 9 + "m"] * 16, {"b": 683}),
        (
            "yeast1",
            [None] * 8 + ["NUC,CYT"],
            ["1," * 8 + "NUC"] + ["2," * 8 + "CYT"] * 1483,
            {"negative": 1483, "positive": 1},
        ),
    ],
    ids=["sensor2", "cancer1", "yeast1"],
)
def test_derived_datasets_have_expected_shape_and_classes(server, name, categories, rows, classes):
    server.add_openml_dataset(CATALOG[name].source, categories, rows)
    assert (load(name).X.shape, load(name).classes) == (CATALOG[name].shape, classes)


def test_car_columns_are_ordered_categoricals(server):
    categories = ["high,low", "high,low", "2,5more", "2,more", "big,small", "high,low", "acc,unacc"]
    server.add_openml_dataset(
        40975, categories, ["high,high,5more,more,big,high,acc", "low,low,2,2,small,low,unacc"] * 864
    )
    assert load("car").X.min().tolist() == ["low", "low", "2", "2", "small", "low"]


def test_ripley_download_drops_row_names(server):
    for suffix, rows in [("synth.tr.csv", 250), ("synth.te.csv", 1000)]:
        server.responses[suffix] = "rownames,xs,ys,yc\n" + "".join(
            f"{i + 1},0.5,1.5,{i % 2}\n" for i in range(rows)
        )
    data = load("ripley")
    assert (list(data.X), data.classes) == (["xs", "ys"], {"0": 625, "1": 625})


def test_download_with_wrong_shape_raises(server):
    server.add_openml_dataset(1462, [None, "1,2"], ["1,1", "2,2"])
    with pytest.raises(MissingDataError, match=r"shape \(2, 1\), expected \(1372, 4\)"):
        load("banknote")


def test_error_page_is_not_cached(server):
    server.responses["3-spiral.arff"] = "<html>"
    with pytest.raises(MissingDataError):
        load("spiral3")
    header = "@relation s\n@attribute x real\n@attribute y real\n@attribute class {1,2}\n@data\n"
    server.responses["3-spiral.arff"] = header + "1,2,1\n" * 312
    assert load("spiral3").classes == {"1": 312}


@pytest.mark.parametrize("name", ["wilt", "ripley_train"])
def test_unreachable_server_raises_without_warning(server, recwarn, name):
    with pytest.raises(MissingDataError, match=rf"{name}\.csv is needed .* no route to host"):
        load(name)
    assert not recwarn.list
