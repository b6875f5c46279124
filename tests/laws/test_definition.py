import pytest

from boxlattice import Hyperbox, algebra, laws


def test_law_records_name_statement_and_parameters():
    @laws.law(source="folklore", unbounded=True)
    def is_below_join(a, p: laws.Point, slack=0):
        """A join lies
        above its parts.

        This paragraph is commentary.
        """
        return a <= a | p

    assert (is_below_join.name, is_below_join.statement) == ("is_below_join", "A join lies above its parts.")
    assert (is_below_join.source, str(is_below_join.domain)) == ("folklore", "non-empty boxes")
    assert (is_below_join.parameters, is_below_join.points) == (("a", "p"), (False, True))
    assert is_below_join(Hyperbox([0], [1]), (2,)) is True


@pytest.mark.parametrize("annotation", [laws.Point, algebra.Point, "laws.Point", "Point"])
def test_a_point_is_marked_by_its_annotation(annotation):
    def is_point(p: annotation):
        return isinstance(p, tuple)

    assert laws.check(is_point, cases=20)


def test_a_law_can_be_restated_on_another_domain():
    non_empty = laws.law(lambda a: bool(a))
    assert laws.check(non_empty, cases=200)
    assert not laws.check(laws.law(empty=True)(non_empty), cases=200)


@pytest.mark.parametrize("function", [lambda: True, lambda *boxes: True, lambda a, *, b: True])
def test_law_requires_positional_parameters(function):
    with pytest.raises(TypeError, match="one positional parameter for each element"):
        laws.law(function)


@pytest.mark.parametrize("run", [laws.check, laws.prove])
def test_errors_name_invalid_arguments(run):
    with pytest.raises(ValueError, match="collection of laws is empty"):
        run([])
    with pytest.raises(TypeError, match="expected a law"):
        run("a <= a")
    for ndim in 0, -1, 1.5, [], "2":
        with pytest.raises(ValueError, match="ndim must be"):
            run(laws.PARTIAL_ORDER, ndim=ndim)


def test_law_sets_are_nested_and_have_sources():
    assert set(laws.PARTIAL_ORDER) < set(laws.LATTICE) < set(laws.MODULAR) < set(laws.DISTRIBUTIVE)
    assert set(laws.LATTICE) < set(laws.THEOREMS)
    assert all(law.source and law.statement for law in laws.THEOREMS + laws.REFUTED)
