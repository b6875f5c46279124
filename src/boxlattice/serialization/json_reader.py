"""Arrays in JSON, and a reader that validates each value and names its JSON path in errors."""

from __future__ import annotations

import base64
import math
import reprlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from boxlattice.algebra import Floats, Indices

#: An array's shape, with `None` for any length >= 1.
Shape: TypeAlias = tuple[int | None, ...]

#: A larger array is written as base64, which is about thirty times faster than decimal text.
_MAX_LIST_SIZE = 4096
_BINARY_DTYPES = {"float64": "<f8", "float32": "<f4", "int64": "<i8"}
_MAX_FLOAT = float(np.finfo(float).max)


def write_array(array: NDArray[Any] | None) -> Any:
    """Nested lists for a small array, and base64 bytes for a large one."""
    if array is None:
        return None
    if array.size > _MAX_LIST_SIZE or (array.dtype == np.float32 and array.ndim > 1):
        name = array.dtype.name if array.dtype.kind == "f" else "int64"
        encoded = base64.b64encode(array.astype(_BINARY_DTYPES[name], copy=False).tobytes()).decode()
        return {"type": name, "shape": list(array.shape), "base64": encoded}
    values = array.astype(object)
    values[array == np.inf], values[array == -np.inf] = "inf", "-inf"
    return values.tolist()


@attrs.frozen
class JsonNode:
    """A value in a document. Each reader raises a `ValueError` that names `path` if the value is invalid."""

    value: Any
    path: str = ""

    def fail(self, requirement: str) -> NoReturn:
        raise ValueError(f"{self.path} must be {requirement}, but is {reprlib.repr(self.value)}")

    @contextmanager
    def wrap_errors(self) -> Iterator[None]:
        """Re-raise errors from the block as `ValueError`, prefixed with this node's JSON path."""
        try:
            yield
        except (ValueError, TypeError, ArithmeticError, LookupError, OSError) as error:
            raise ValueError(f"{self.path} is not valid: {error}") from None

    def __getitem__(self, key: str) -> JsonNode:
        path = f"{self.path}.{key}".removeprefix(".")
        if key not in self._check_type("an object", dict):
            raise ValueError(f"{path} is missing")
        return JsonNode(self.value[key], path)

    def _check_type(self, requirement: str, *types: type) -> Any:
        return self.value if type(self.value) in types else self.fail(requirement)

    @property
    def is_null(self) -> bool:
        return self.value is None

    def read_elements(self, minimum: int = 0) -> list[JsonNode]:
        if len(self._check_type("a list", list)) < minimum:
            self.fail(f"a list of {minimum} or more")
        return [JsonNode(value, f"{self.path}[{index}]") for index, value in enumerate(self.value)]

    def read_boolean(self) -> bool:
        return bool(self._check_type("true or false", bool))

    def read_string(self) -> str:
        return str(self._check_type("a string", str))

    def read_choice(self, names: Collection[str]) -> str:
        return self.read_string() if self.read_string() in names else self.fail(f"one of {list(names)}")

    def read_integer(self, minimum: float = -math.inf, maximum: float = math.inf) -> int:
        number = int(self._check_type("an integer", int))
        return number if minimum <= number <= maximum else self.fail(f"from {minimum} to {maximum}")

    def read_number_between(self, minimum: float, maximum: float) -> float:
        number = self._check_type("a number", int, float)
        return float(number) if minimum <= number <= maximum else self.fail(f"from {minimum} to {maximum}")

    def read_fractions(self, shape: Shape) -> Floats:
        """Numbers from 0 to 1 that are not all negligible."""
        array = self._check_range(self._read_array(shape), 0, 1, "numbers from 0 to 1")
        return array if array.max() >= 1e-12 else self.fail("positive somewhere")

    def read_number(self, *, positive: bool = False) -> float:
        """A finite number that is not negative."""
        if not 0 <= self._check_type("a number", int, float) <= _MAX_FLOAT or (positive and not self.value):
            self.fail("finite and positive" if positive else "finite and not negative")
        return float(self.value)

    def read_bounds(self, shape: Shape) -> Floats:
        """Any numbers, infinite ones too."""
        return self._check_range(self._read_array(shape), -np.inf, np.inf, "numbers")

    def read_finite(self, shape: Shape, max_magnitude: float = _MAX_FLOAT) -> Floats:
        return self._check_range(
            self._read_array(shape),
            -max_magnitude,
            max_magnitude,
            f"numbers of size up to {max_magnitude:.3g}",
        )

    def read_weights(self, shape: Shape, *, positive: bool = False) -> Floats:
        """Finite numbers that are not negative, and not all 0 if `positive`."""
        array = self._check_range(
            self._read_array(shape), 0, _MAX_FLOAT, "finite numbers that are not negative"
        )
        return self.fail("positive somewhere") if positive and not array.any() else array

    def read_indices(self, shape: Shape, count: int) -> Indices:
        """Integers from 0 to `count - 1`."""
        array, requirement = self._read_array(shape), f"integers from 0 to {count - 1}"
        self._check_range(np.where(array == np.floor(array), array, -1), 0, count - 1, requirement)
        return array.astype(np.intp)

    def read_permutation(self, count: int) -> Indices:
        """Each index from 0 to `count - 1` once."""
        indices = self.read_indices((count,), count)
        return indices if len(np.unique(indices)) == count else self.fail("a permutation")

    def _check_range(self, array: Floats, minimum: float, maximum: float, requirement: str) -> Floats:
        if array.size and not (minimum <= array.min() and array.max() <= maximum):
            invalid_value = array[~((minimum <= array) & (array <= maximum))][0]
            raise ValueError(f"{self.path} must contain {requirement}, but contains {invalid_value}")
        return array

    def _read_array(self, shape: Shape) -> Floats:
        array = self._decode_base64() if isinstance(self.value, dict) else self._parse_lists()
        matches = (
            length > 0 if expected is None else length == expected
            for length, expected in zip(array.shape, shape, strict=True)
        )
        if array.ndim != len(shape) or not all(matches):
            raise ValueError(
                f"{self.path} must have shape {shape}, but has {array.shape}".replace("None", "n")
            )
        return array

    def _parse_lists(self) -> Floats:
        values = self._check_type("an array", list)
        with self.wrap_errors():
            array = np.array(values, dtype=object)
            for element in array.ravel().tolist():
                if type(element) not in (int, float) and element not in ("inf", "-inf"):
                    raise ValueError(f"it contains {reprlib.repr(element)} where a number should be")
            return array.astype(float)

    def _decode_base64(self) -> Floats:
        dtype, encoded = (
            _BINARY_DTYPES[self["type"].read_choice(_BINARY_DTYPES)],
            self["base64"].read_string(),
        )
        shape = [length.read_integer(0) for length in self["shape"].read_elements()]
        with self.wrap_errors(), np.errstate(invalid="ignore"):
            return np.frombuffer(base64.b64decode(encoded, validate=True), dtype).reshape(shape).astype(float)
