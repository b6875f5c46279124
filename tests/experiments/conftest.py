import socket

import pytest


@pytest.fixture(autouse=True)
def no_network(monkeypatch, tmp_path):
    """Fail any test that resolves a host name, and use a temporary scikit-learn cache."""
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "cache"))
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *_, **__: pytest.fail("a test tried to use the network")
    )


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """Make downloads fail, and return an empty directory that is set as `BOXLATTICE_DATA`."""

    def raise_network_error(*_, **__):
        raise OSError("no route to host")

    directory = tmp_path / "data"
    directory.mkdir()
    monkeypatch.setenv("BOXLATTICE_DATA", str(directory))
    monkeypatch.setattr("sklearn.datasets.fetch_openml", raise_network_error)
    monkeypatch.setattr("sklearn.datasets.fetch_file", raise_network_error)
    return directory


@pytest.fixture
def write(tmp_path):
    """A function that writes text or bytes to a file without newline translation, and returns its path."""

    def write_file(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write_file
