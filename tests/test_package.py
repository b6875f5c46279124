"""The package as a whole: its imports, and the types that a user's checker sees."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import boxlattice

USER_FILE = """
from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import boxlattice
from boxlattice import Hyperbox, HyperboxArray, HyperboxClassifier, HyperboxForest, laws, presets
from boxlattice.strategies import Chain, Granules, Isolate, Join

a, many = Hyperbox([0], [1]), HyperboxArray([[0]], [[1]])
assert_type(a | a, Hyperbox)
assert_type(a & (1,), Hyperbox)
assert_type((1,) | a, Hyperbox)
assert_type(a >> a, float)
assert_type([1.0] @ a, float)
assert_type(a <= a, bool)
assert_type(a | many, HyperboxArray)
assert_type(many & a, HyperboxArray)
assert_type(a >> many, NDArray[np.float64])
assert_type(many <= a, NDArray[np.bool_])
assert_type(a <= many, NDArray[np.bool_])
assert_type(many[0], Hyperbox)
assert_type(many[:1], HyperboxArray)
assert_type(Isolate().then(Join()), Chain)
assert_type(presets.nphbgrc().fit([[0]], [0]), HyperboxClassifier)
assert_type(boxlattice.HyperboxClassifier().granules_, Granules)
assert_type(boxlattice.HyperboxForest(), HyperboxForest)
assert_type(laws.check(laws.LATTICE).ok, bool)
a | 3  # type: ignore[arg-type]
boxlattice.no_such_name  # type: ignore[attr-defined]
"""


def iter_cross_package_imports():
    root = Path(boxlattice.__file__).parent
    for path in set(root.rglob("*.py")) - {root / "__init__.py", root / "__main__.py"}:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            parts = (node.module or "").split(".") if isinstance(node, ast.ImportFrom) else []
            if parts[:1] == ["boxlattice"] and parts[1:2] != [path.relative_to(root).parts[0]]:
                yield path.name, parts[1:], [alias.name for alias in node.names]


def test_packages_import_only_each_others_exported_names():
    imports = list(iter_cross_package_imports())
    assert imports
    for file_name, module_path, names in imports:
        # `_kernels` and `_display` export through their modules, so that importing one loads no other.
        assert len(module_path) <= 1 or module_path[0].startswith("_"), (file_name, module_path)
        assert not [name for name in names if name.startswith("_")], (file_name, names)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, boxlattice as b; b.Hyperbox([0], [1]) >> (2,); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "sklearn", "pandas", "hypothesis"} & set(loaded.split())


def test_every_public_name_loads():
    assert all(getattr(boxlattice, name) for name in dir(boxlattice))


def test_a_users_type_checker_sees_the_right_types(tmp_path):
    api = pytest.importorskip("mypy.api", reason="mypy is in the lint group")
    (tmp_path / "user.py").write_text(USER_FILE)
    options = ["--strict", "--config-file", "", "--cache-dir", str(tmp_path / "cache")]
    report, errors, status = api.run([*options, str(tmp_path / "user.py")])
    assert status == 0, report + errors
