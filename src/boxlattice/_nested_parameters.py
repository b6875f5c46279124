"""Read and replace the parameters of frozen attrs objects by scikit-learn's `outer__inner` paths.

A step of a chain is addressed by its lowercase class name (`isolate__margin`) or by its index (`0__margin`).
A parameter that only one step has needs no prefix (`margin`).
"""

from typing import Any

import attrs

#: Metadata key of the attrs field that contains the steps of a sequence, such as `Chain.strategies`.
SEQUENCE = "sequence"


def get_nested_parameters(value: Any, deep: bool = True) -> dict[str, Any]:
    """Return the parameters of `value` by name, and with `deep` also their own parameters by path."""
    parameters = _get_parameters(value)
    for name, component in _get_parameters(value).items() if deep else ():
        parameters |= {f"{name}__{path}": inner for path, inner in get_nested_parameters(component).items()}
    return parameters


def replace_parameter(value: Any, path: str, new_value: Any) -> Any:
    """Return a copy of `value` whose parameter at `path` is `new_value`."""
    parameters, steps = _get_parameters(value), _get_steps(value)
    name, _, inner_path = path.partition("__")
    if steps is not None and name not in parameters:
        matching_steps = [key for key, step in parameters.items() if name in _get_parameters(step)]
        if name.isdigit() and int(name) < len(steps):
            name = list(parameters)[int(name)]
        elif len(matching_steps) == 1:
            name, inner_path = matching_steps[0], path
    if name not in parameters:
        raise ValueError(
            f"{value!r} has no single parameter {name!r}; expected one of {list(get_nested_parameters(value))}"
        )
    parameters[name] = replace_parameter(parameters[name], inner_path, new_value) if inner_path else new_value
    if steps is None:
        return attrs.evolve(value, **{name: parameters[name]})
    return type(value)(*parameters.values())


def _get_steps(value: Any) -> tuple[Any, ...] | None:
    fields = attrs.fields(type(value)) if attrs.has(type(value)) else ()
    return next((getattr(value, field.name) for field in fields if field.metadata.get(SEQUENCE)), None)


def _get_parameters(value: Any) -> dict[str, Any]:
    if (steps := _get_steps(value)) is None:
        return attrs.asdict(value, recurse=False) if attrs.has(type(value)) else {}
    names = [getattr(step, "__name__", type(step).__name__).lower() for step in steps]
    return {name if names.count(name) == 1 else str(index): steps[index] for index, name in enumerate(names)}
