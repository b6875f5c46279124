"""The direct product of lattices, with named components."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from keyword import iskeyword
from types import MappingProxyType
from typing import Any

import attrs

from boxlattice._display.html import render_container, render_table
from boxlattice.lattices.order import PartialOrderMixin, is_below


@attrs.frozen(init=False, repr=False, eq=False)
class Product(PartialOrderMixin):
    """An element of a direct product: `|`, `&` and `<=` apply to each component.

    Components are attributes. A product is false if every component is.

    Parameters
    ----------
    **components : object
        Hashable lattice elements, by field name. The order of the fields is irrelevant.

    Examples
    --------
    >>> (Product(tags=frozenset({1})) | Product(tags=frozenset({2}))).tags
    frozenset({1, 2})
    """

    _components: dict[str, Any]

    def __init__(self, /, **components: Hashable) -> None:
        if not components:
            raise ValueError("Product requires at least one component")
        for name, value in components.items():
            if name.startswith("_") or name == "components":
                raise ValueError(f"the field name {name!r} is reserved")
            if not isinstance(value, Hashable) or not hasattr(value, "__or__"):
                raise TypeError(f"the field {name!r} must be hashable and support `|`, got {value!r}")
        object.__setattr__(self, "_components", dict(sorted(components.items())))

    @property
    def components(self) -> Mapping[str, Any]:
        """The components by field name, in alphabetical order."""
        return MappingProxyType(self._components)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._components:
            raise AttributeError(f"Product has no field {name!r}")
        return self._components[name]

    def _apply_operator(self, function: Callable[[Any, Any], Any], other: Product) -> dict[str, Any]:
        left, right = self._components, other._components
        if left.keys() != right.keys():
            raise ValueError(f"the products have different fields: {list(left)} and {list(right)}")
        results = {}
        for name, value in left.items():
            try:
                results[name] = function(value, right[name])
            except (TypeError, ValueError) as error:
                error.add_note(f"in the field {name!r}: {value!r} and {right[name]!r}")
                raise
        return results

    def __or__(self, other: Product) -> Product:
        if not isinstance(other, Product):
            return NotImplemented
        return _wrap_components(self._apply_operator(operator.or_, other))

    def __and__(self, other: Product) -> Product:
        if not isinstance(other, Product):
            return NotImplemented
        return _wrap_components(self._apply_operator(operator.and_, other))

    def __le__(self, other: Product) -> bool:
        if not isinstance(other, Product):
            return NotImplemented
        return all(self._apply_operator(is_below, other).values())

    def __eq__(self, other: object) -> bool:
        return self._components == other._components if isinstance(other, Product) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._components.items()))

    def __bool__(self) -> bool:
        return any(self._components.values())

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Product, **self._components), ()

    def __repr__(self) -> str:
        if any(iskeyword(name) or not (name.isascii() and name.isidentifier()) for name in self._components):
            return f"Product(**{self._components!r})"
        return f"Product({', '.join(f'{name}={value!r}' for name, value in self._components.items())})"

    def _repr_html_(self) -> str:
        rows = [(name, repr(value)) for name, value in self._components.items()]
        return render_container(render_table({"field": "left", "component": "left"}, rows))


def _wrap_components(components: dict[str, Any]) -> Product:
    """Create a product from sorted, validated components."""
    product = object.__new__(Product)
    object.__setattr__(product, "_components", components)
    return product
