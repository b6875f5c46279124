import math
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

from boxlattice.algebra import Hyperbox, HyperboxArray, Measure, MeasureTargets
from boxlattice.algebra.measures.bounds import bound_slopes, bound_steps, build_lower_bound, has_finite_bounds
from boxlattice.algebra.measures.expression import OPERATIONS, evaluate_program
from boxlattice.algebra.measures.tracing import Interval


def compute_excess(a, b):
    return max(0, b.lower - a.lower) + max(0, a.upper - b.upper)


def compute_center(interval):
    return (interval.lower + interval.upper) / 2


def compute_center_distance(a, b):
    return abs(compute_center(a) - compute_center(b))


def compute_membership(a, b, gamma):
    return 1 - np.clip(gamma * max(b.lower - a.lower, a.upper - b.upper), 0, 1)


def compute_branching(a, b):
    if a.upper < b.lower:
        return math.sqrt(b.lower - a.upper)
    if a.lower > b.upper and b.upper > 0.5:
        return 2
    return np.where(a.lower <= b.lower, -1, min(a.lower, b.upper) ** 3)


def make_closure(rate):
    return lambda a, b: math.tanh(rate * compute_excess(a, b)) + math.log(2 + np.maximum(b.upper, 0), 2)


MEASURES = [
    Measure(compute_excess),
    Measure(compute_center_distance, "max"),
    Measure(compute_membership, "min", gamma=0.7),
    Measure(compute_branching),
    Measure(make_closure(3)),
]


def make_boxes(seed, count, ndim=3):
    generator = np.random.default_rng(seed)
    lower = generator.integers(0, 20, (count, ndim)) / 16
    return HyperboxArray(lower, lower + generator.integers(0, 3, (count, ndim)) / 16)


def compute_expected(measure, a, b, weights):
    axes = zip(a.lower * weights, a.upper * weights, b.lower * weights, b.upper * weights, strict=True)
    terms = [measure.function(Interval(*row[:2]), Interval(*row[2:]), **measure.parameters) for row in axes]
    return {"sum": sum, "max": max, "min": min}[measure.reduction](terms)


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_every_interface_matches_the_python_function(measure):
    queries, boxes, weights = make_boxes(0, 30), make_boxes(1, 70), np.array([1, 0.5, 2])
    expected = [[compute_expected(measure, a, b, weights) for b in boxes] for a in queries]
    np.testing.assert_allclose(queries.pairwise(boxes, measure, weights), expected, atol=1e-12)
    row = [compute_expected(measure, queries[0], b, 1) for b in boxes]
    np.testing.assert_allclose(measure(queries[0], boxes), row, atol=1e-12)
    assert measure(queries[0], boxes[0]) == pytest.approx(row[0])


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_nearest_is_the_first_minimum_of_the_matrix(measure):
    queries, boxes = make_boxes(2, 100), make_boxes(3, 4200)
    matrix = queries.pairwise(boxes, measure)
    indices, distances = queries.nearest(boxes, measure)
    np.testing.assert_array_equal(indices, matrix.argmin(1))
    np.testing.assert_array_equal(distances, matrix.min(1))


@pytest.mark.parametrize("repeat_count", [1, 1000], ids=["numpy", "compiled"])
def test_empty_and_unbounded_boxes_and_zero_weights(repeat_count):
    special = [Hyperbox.empty(2), Hyperbox.universe(2), Hyperbox([0, 0], [1, 1])]
    queries, boxes = HyperboxArray.of(special * repeat_count), HyperboxArray.of(special)
    expected = [[0, 0, 0], [np.inf, 0, np.inf], [np.inf, 0, 0]]
    assert queries.pairwise(boxes, MEASURES[0], [1, 0])[:3].tolist() == expected
    assert [[MEASURES[0](a, b) for b in special] for a in special] == expected
    assert not queries.pairwise(boxes, MEASURES[1], [0, 0]).any()


@pytest.mark.parametrize("count", [2, 600], ids=["numpy", "compiled"])
def test_division_by_zero_is_infinite_and_nan_is_an_error(count):
    ratio = Measure(lambda a, b: a.upper / b.upper, "max")
    zeros, ones = (HyperboxArray.points(np.full((count, 1), value)) for value in (0, 1))
    assert (ones.pairwise(zeros, ratio) == np.inf).all()
    for call in (lambda: ratio(zeros, zeros), lambda: zeros.pairwise(zeros, ratio)):
        with pytest.raises(ValueError, match="is NaN"):
            call()
    with pytest.raises(ValueError, match="is NaN"):
        zeros.nearest(ones.concatenated(zeros[:1]), ratio)


def make_random_program(generator):
    program = [("input", index) for index in range(4)]
    program += [("constant", value) for value in (0.0, 1.5, -2.0)]
    binary = [
        "add",
        "subtract",
        "multiply",
        "divide",
        "power",
        "maximum",
        "minimum",
        "less",
        "less_equal",
        "equal",
    ]
    arities = dict.fromkeys([*binary, "remainder", "hypot", "arctan2"], 2) | {"where": 3}
    for _ in range(4):
        name = generator.choice([*OPERATIONS, *binary * 3, *["where", "absolute", "square"] * 3])
        operands = [
            len(program) - 1,
            *(generator.randrange(len(program)) for _ in range(arities.get(name, 1) - 1)),
        ]
        generator.shuffle(operands)
        program.append((name, *(operands if len(program) > 7 else [generator.randrange(4), *operands[1:]])))
    return tuple(program)


@np.errstate(all="ignore")
def test_interval_bounds_and_slopes_hold_on_random_programs():
    generator, samples, bounded_count, slope_count = random.Random(0), np.random.default_rng(0), 0, 0
    for _ in range(1500):
        program, ends = make_random_program(generator), np.sort(samples.uniform(-1, 3, (4, 2, 1)), 1)
        inputs = [Interval(*pair) for pair in ends]
        if has_finite_bounds(program, inputs):
            values = evaluate_program(program, [samples.uniform(*pair, 50) for pair in inputs])
            bound = bound_steps(program, inputs)[-1]
            assert np.all((bound.lower <= values) & (values <= bound.upper)), program
            bounded_count += 1
            query, ranges = ends[:2, 0], [*ends[2:, 0], *ends[2:, 1]]
            values = evaluate_program(program, [*query, *(samples.uniform(*pair, 50) for pair in inputs[2:])])
            assert np.all(evaluate_program(build_lower_bound(program), [*query, *ranges]) <= values), program
        points, box = np.linspace(*ends[0, :, 0], 50), ends[2]
        changes = np.abs(np.diff(np.broadcast_to(evaluate_program(program, [points, points, *box]), 50)))
        slope = bound_slopes(program, inputs[0], *box)[0]
        assert not (changes > slope * (points[1] - points[0]) * (1 + 1e-6) + 1e-9).any(), program
        slope_count += 0 < slope < np.inf
    assert bounded_count > 300
    assert slope_count > 100


def test_every_compiled_operation_matches_numpy():
    def sum_operations(a, b):
        binary = {"maximum", "minimum", "less", "less_equal", "equal"}
        total = np.where(a.lower < b.lower, 1, 2) + math.erf(a.lower) + np.arccosh(1 + a.lower)
        for name in sorted(OPERATIONS.keys() - {"where", "erf", "arccosh"}):
            is_binary = name in binary or getattr(np, name).nin == 2
            total += getattr(np, name)(*(0.1 + a.lower / 2, 0.1 + b.lower / 2)[: 1 + is_binary])
        return total

    measure, boxes = Measure(sum_operations), make_boxes(4, 40)
    expected = [compute_expected(measure, boxes[0], box, 1) for box in boxes]
    np.testing.assert_allclose(boxes.pairwise(boxes, measure)[0], expected, rtol=1e-12)
    np.testing.assert_allclose(measure(boxes[0], boxes), expected, rtol=1e-12)


@pytest.mark.parametrize(("jump", "expected"), [(0, 3), (1e-6, np.inf)])
def test_branches_have_a_slope_only_if_they_meet(jump, expected):
    def compute_piecewise_excess(a, b):
        if a.lower < b.lower:
            return b.lower - a.lower
        return 3 * (a.upper - b.upper) + jump if a.upper > b.upper else 0

    boxes = make_boxes(5, 20)
    targets = MeasureTargets(Measure(compute_piecewise_excess), (boxes.lower, boxes.upper), np.full(3, 0.7))
    assert (targets.compute_slopes(np.array([0.3, 0.1, 0.9]), 2.0) == expected).all()


def call_unsupported_function(a, b):
    width = a.upper - a.lower
    return math.gamma(width)


def run_unbounded_loop(a, b):
    width = a.upper - a.lower
    while width > 1:
        width = width / 2
    return width


@pytest.mark.parametrize(
    ("function", "line_offset", "construct"),
    [
        (call_unsupported_function, 2, "math.gamma"),
        (run_unbounded_loop, 2, "while width"),
        (lambda a, b: a.width, 0, "a.width"),
    ],
)
def test_an_unsupported_construct_is_named_with_its_line(function, line_offset, construct):
    with pytest.raises(
        TypeError, match=f"line {function.__code__.co_firstlineno + line_offset} .*{construct}"
    ):
        Measure(function)([0], [1])


def test_a_callable_object_can_use_math():
    class Norm:
        def __call__(self, a, b):
            return math.hypot(a.lower, b.lower, 2)

    assert Measure(Norm())([1], [2]) == pytest.approx(3)


def test_invalid_arguments_are_rejected():
    with pytest.raises(ValueError, match="reduction must be"):
        Measure(compute_excess, "mean")
    with pytest.raises(ValueError, match="dimensions differ"):
        MEASURES[0]([0], [0, 1])
    with pytest.raises(TypeError, match="gamma"):
        Measure(compute_membership)([0], [1])
    with pytest.raises(TypeError, match="one real number"):
        Measure(lambda a, b: None)([0], [1])
    with pytest.raises(TypeError, match="equal arguments differ"):
        Measure(lambda a, b: a.lower + random.random())([0], [1])


def test_a_pickled_measure_is_equal():
    assert (
        pickle.loads(pickle.dumps(MEASURES[2])) == MEASURES[2] != Measure(compute_membership, "min", gamma=1)
    )


def test_a_scalar_call_does_not_import_numba():
    code = "import sys; from boxlattice.algebra import Measure\n"
    code += "Measure(lambda a, b: a.lower)([0], [1]); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
