"""Which modules the bytecode check and the introspection of laws trust."""

import importlib
import pkgutil

import pytest

import boxlattice.laws
from boxlattice import Hyperbox, HyperboxArray, laws
from boxlattice.laws.introspection import is_library_function
from boxlattice.laws.symbolic.box import SymbolicBox
from boxlattice.laws.symbolic.bytecode_check import TRUSTED_MODULES, is_trusted_module

BOXES = [Hyperbox([0], [1])]


@pytest.mark.parametrize("name", TRUSTED_MODULES)
def test_trusted_module_exists(name):
    assert importlib.import_module(name).__name__ == name


def test_only_implies_and_the_symbolic_package_are_trusted_within_laws():
    names = [module.name for module in pkgutil.walk_packages(boxlattice.laws.__path__, "boxlattice.laws.")]
    symbolic_package = SymbolicBox.__module__.rpartition(".")[0]
    expected = {laws.implies.__module__, *(name for name in names if name.startswith(symbolic_package))}
    assert set(filter(is_trusted_module, names)) == expected


def test_built_in_laws_are_checked_like_user_laws():
    for law in laws.THEOREMS + laws.REFUTED:
        assert not is_trusted_module(law.function.__module__)
        assert not is_library_function(law.function)
    assert is_library_function(laws.implies)


@pytest.mark.parametrize("name", [HyperboxArray.__module__, "z3_helpers", "fractions2", "numpy", None])
def test_other_modules_are_not_trusted(name):
    assert not is_trusted_module(name)


def test_trusted_functions_may_use_forbidden_constructs():
    # A box inside a list is not rebound, so `Hyperbox`'s own operator runs, with its `isinstance`.
    assert laws.prove(lambda a: laws.assume(a <= a) and laws.implies(a <= a, BOXES[0] & a <= a), 1)
