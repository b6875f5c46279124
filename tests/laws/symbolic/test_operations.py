"""Every operation on symbolic values against the same operation on concrete ones, in value and in type."""

import inspect
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxlattice import Hyperbox, laws
from boxlattice.laws.symbolic.array import SymbolicArray
from boxlattice.laws.symbolic.box import SymbolicBox
from boxlattice.laws.symbolic.mask import SymbolicMask
from boxlattice.laws.symbolic.numpy_functions import SUPPORTED_FUNCTIONS
from boxlattice.laws.symbolic.paths import UnsupportedOperation
from boxlattice.laws.symbolic.rebinding import rebind_names
from boxlattice.laws.symbolic.variables import SymbolicCase
from tests.laws.symbolic.fixed_case import FixedCasePath

OPERATORS = ["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!="]
# `x` is a `float`, `y` an `np.float64`, `u` and `v` are arrays, and `p` is a point.
CONSTANTS = ["2", "0.1", "True", "np.True_", "np.int8(3)", "np.float64(0.5)", "math.inf"]
OPERAND_PAIRS = [
    *[("x", "p[0]"), ("x", "y"), ("y", "x"), ("y", "v[1]"), ("u", "v"), ("u", "x"), ("y", "v"), ("u", "p")],
    *[("np.arange(2)", "x"), ("y", "np.ones(2)"), ("[1, x]", "v"), ("u", "2"), ("u > 0", "v")],
    *[("x", "Fraction(1, 4)"), ("Fraction(1, 4)", "x")],
    *[(name, constant)[::order] for name in "xy" for constant in CONSTANTS for order in (1, -1)],
]
UFUNCS = ["add", "subtract", "multiply", "divide", "maximum", "minimum"]
UFUNCS += ["less", "less_equal", "greater", "greater_equal", "equal", "not_equal"]
UNARY_UFUNCS = ["negative", "positive", "absolute", "square", "isinf", "isfinite"]
METHODS = ["sum", "prod", "mean", "cumsum", "max", "min", "argmax", "argmin", "all", "any"]
REDUCTIONS = [*METHODS, "amax", "amin", "ptp", "sort", "diff", "count_nonzero", "array", "asarray"]
REDUCTIONS += [f"{name}.reduce" for name in ("add", "multiply", "maximum", "minimum")]
BOOLEANS = ["x > 0", "y > 0", "y != x", "np.maximum(u, 0)[0] > 0", "np.array([x, 1])[1] > 0", "a <= b"]
BOOLEANS += ["u.tolist()[0] > 0", "(u > 0).any()", "a.volume > 0", "next(a.vertices())[0] > 0"]

SUPPORTED = {
    **{op: [f"({left}) {op} ({right})" for left, right in OPERAND_PAIRS] for op in OPERATORS},
    "powers": [f"{x} ** {n}" for x in "xyu" for n in ("0", "1", "2", "3.0", "True", "np.int64(2)")],
    "unary": [f"{f}({x})" for f in ("-", "+", "abs", "not ", "bool", "~") for x in ("x", "y", "u", "u[:1]")],
    "Booleans": [
        form.format(x)
        for x in BOOLEANS
        for form in ("({0}) + ({0})", "({0}) - ({0})", "-({0})", "~({0})", "sum([{0}, {0}])", "({0}) * x")
    ],
    "builtins": [
        *[
            f"{f}({x})"
            for f in ("max", "min", "sum", "sorted", "all", "any", "len")
            for x in ("u", "[x, y, 1]")
        ],
        *["x in u", "y in p", "p == tuple(u)", "p < tuple(u)", "list(reversed(u))", "math.prod(u)"],
    ],
    "ufuncs": [
        *[f"np.{f}({x})" for f in UFUNCS for x in ("x, 1", "u, v", "p, (0, 1)")],
        *[f"np.{f}({x})" for f in UNARY_UFUNCS for x in "xup"],
    ],
    "reductions": [f"np.{f}({x})" for f in REDUCTIONS for x in ("u", "x", "[x, 1]", "[u, p]")],
    "methods": [
        *[f"{x}.{f}()" for f in METHODS for x in ("u", "v[v > 1]")],
        *[f"np.array([u, v]).{f}(axis=1)" for f in METHODS],
        *["u.dot(v)", "u.clip(0, 1)", "u.copy()", "u.tolist()", "u.shape", "u.ndim", "u.size"],
        *["u.max(initial=1)", "v[v > 1].max(initial=0)", "u.sum(keepdims=True)"],
    ],
    "masks": [
        *[f"(u > 1) {op} (v > 1)" for op in ("&", "|", "^", "==", "!=", "+", "*")],
        *["~(u > 1)", "all(u > 1)", "any(u > 1)", "(u > 1).sum()", "(u > 1) & True", "(u > v).all(0)"],
    ],
    "selected types": ["max(x, y)", "min(y, 0.5) + x", "abs(-max(1.0, y)) > 0", "max(x, y, key=abs)"],
    "indexing": ["u[-1]", "u[::-1]", "u[[1, 1]]", "u[u > v]", "u[:, None] - v", "u[2]", "u[x]"],
    "functions": [
        *["np.power(u, 2)", "np.dot(u, p)", "np.dot(x, 2)", "u @ v", "np.matmul(np.eye(2), v)"],
        *["np.clip(u, 0, 1)", "np.clip(x, None, 1)", "np.clip(1, x, y)", "np.clip(u, v, p)"],
        *["np.where(u > 0, v, 0)", "np.where(v, 1, 0)", "np.where(x > 0, x, 1)"],
        *["np.concatenate([u, [1], p])", "np.stack([u, p], axis=1)"],
        *["np.array_equal(u, v)", "np.array_equal(u, u[:1])"],
    ],
    "box results": [
        *[
            "a.diagonal",
            "a.volume",
            "a.granularity",
            "a.gap(b)",
            "a.inclusion(b)",
            "a >> b",
            "a @ b",
            "a.ndim",
        ],
        *["a.sup_distance(b)", "a.center", "a == b", "a < b", "p in a", "list(a.vertices())", "a.expand(x)"],
        *["Hyperbox(u, v)", "Hyperbox.point(x)", "Hyperbox.point([u])", "Hyperbox.around()", "a | u[:1]"],
    ],
}
UNSUPPORTED = [
    *[
        "x // 2",
        "2 // y",
        "x % 2",
        "divmod(y, 2)",
        "u // 2",
        "u % 2",
        "x ** -1",
        "x ** 0.5",
        "2 ** x",
        "x ** y",
    ],
    *["float(x)", "int(y)", "round(x)", "hash(x)", "hash(a)", "str(u)", "f'{y}'", "math.floor(x)"],
    *["x < math.nan", "x == None", "x + 1j", "x * np.float32(1)", "u + np.ones(2, np.float32)", "y == [1]"],
    *["u + np.ma.masked_equal([0, 1], 0)", "u < Fraction(1, 2)", "u.sum(dtype=int)", "np.sum(u, 0, int)"],
    *[
        "np.sqrt(u)",
        "np.argsort(u)",
        "np.float64(x)",
        "np.vstack([p, p])",
        "np.add(u, v, u)",
        "u.__iadd__(v)",
    ],
    *["Fraction(1, 4) < y", "x / 0", "y / 0", "x * 0 * math.inf", "(x + math.inf) - math.inf"],
]


def make_operation(text):
    source = f"""def operation(a, b, p: laws.Point):
    x, y, u, v = b.lower.tolist()[1], a.lower[1], a.upper, b.widths
    return {text}"""
    names = {"np": np, "math": math, "Fraction": Fraction, "Hyperbox": Hyperbox, "laws": laws}
    exec(source, names)
    return names["operation"]


def flatten(value):
    """The types of the containers and the items of a nested value, in order."""
    if isinstance(value, SymbolicBox | Hyperbox):
        return ["box", *value.lower, *value.upper]
    if isinstance(value, SymbolicArray | SymbolicMask | np.ndarray):
        parts = value if value.ndim else [value[()]]
        return [f"array {value.shape}", *(x for part in parts for x in flatten(part))]
    if isinstance(value, tuple | list):
        return [type(value).__name__, *(x for part in value for x in flatten(part))]
    return [value]


SYMBOLIC_CASE = SymbolicCase(laws.law(empty=True, unbounded=True)(make_operation("0")), 2)


def evaluate_symbolically(operation, case):
    """Evaluate `operation` on variables that are constrained to equal `case`."""
    rebound = rebind_names(operation)
    return FixedCasePath(SYMBOLIC_CASE, case).evaluate(lambda *arguments: flatten(rebound(*arguments)))


def compare_operation(text, case):
    operation = make_operation(text)
    try:
        with np.errstate(all="ignore"):
            expected = flatten(operation(*case))
    except Exception:
        with pytest.raises((Exception, UnsupportedOperation)):
            pytest.fail(
                f"{text} returned {evaluate_symbolically(operation, case)}, but raises on concrete values"
            )
        return
    try:
        actual = evaluate_symbolically(operation, case)
    except UnsupportedOperation:
        is_undefined = any(x != x for x in expected) or "/" in text or "divide" in text
        assert is_undefined and not all(math.isfinite(x) for x in expected if not isinstance(x, str)), text
        return
    assert list(map(type, actual)) == list(map(type, expected)), text
    assert actual == [pytest.approx(x, rel=1e-12) if isinstance(x, float) else x for x in expected], text


def make_box(lower, widths):
    return Hyperbox(lower, np.add(lower, widths))


pairs = st.tuples(*[st.integers(-6, 6).map(lambda n: n / 2)] * 2)
boxes = st.builds(make_box, pairs, st.tuples(*[st.sampled_from([1.5, 0, 0.5, 2, math.inf])] * 2))
EDGE_CASES = [
    (Hyperbox([-1, 0.5], [2, 3]), Hyperbox([1, 2.5], [3, 3]), (1.5, -2.0)),
    (Hyperbox.empty(2), Hyperbox([0, -math.inf], [0, 1]), (0.0, 1.0)),
]
ALL_SUPPORTED = [text for texts in SUPPORTED.values() for text in texts]


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
class TestAgreementWithNumpy:
    @pytest.mark.parametrize("group", SUPPORTED)
    def test_on_edge_cases(self, group):
        for case in EDGE_CASES:
            for text in SUPPORTED[group]:
                compare_operation(text, case)

    @settings(max_examples=15)
    @given(st.tuples(boxes, boxes, pairs), st.integers(0, 39))
    def test_on_random_cases(self, case, start):
        for text in ALL_SUPPORTED[start::40]:
            compare_operation(text, case)


def test_unsupported_operations_are_rejected():
    for text in UNSUPPORTED:
        with pytest.raises(UnsupportedOperation):
            pytest.fail(f"{text} returned {evaluate_symbolically(make_operation(text), EDGE_CASES[0])}")


def test_every_supported_operation_is_compared():
    source = " ".join(ALL_SUPPORTED)
    for function in SUPPORTED_FUNCTIONS:
        owner = f"{function.__self__.__name__}." if function.__name__ == "reduce" else ""
        assert f"np.{owner}{function.__name__}(" in source
    for name, _ in inspect.getmembers(SymbolicArray):
        assert name.startswith("_") or f".{name}" in source
