"""Estimator parameters in JSON: strategies, their roles, decision rules, nested estimators and seeds.

Only the classes in `ROLES` are ever instantiated from a file. They are the attrs classes that the packages in
`_ROLE_PACKAGES` export, so a new one needs no entry here. A test pins the released names and fields.
"""

import inspect
import re
from collections.abc import Mapping
from typing import Any, NoReturn

import attrs
import numpy as np

from boxlattice import decisions, ensemble, strategies
from boxlattice._nested_parameters import SEQUENCE
from boxlattice.algebra import DISTANCES
from boxlattice.decisions import DistanceLike, inclusion_distance
from boxlattice.estimators import HyperboxClassifier, TableClassifier
from boxlattice.serialization.json_reader import JsonNode, write_array
from boxlattice.serialization.scalars import read_value, write_value

_ROLE_PACKAGES = strategies, decisions, ensemble
_CLASSIFIER_ROLE = "hyperbox_classifier"
_MERSENNE_WORD_COUNT = 624


@attrs.frozen
class Unsaved:
    """The placeholder, in a loaded model, for a parameter that was a user's callable."""

    name: str

    def __call__(self, *_: object) -> NoReturn:
        raise ValueError(
            f"this model was fitted with the callable {self.name}, and a model file contains no code; "
            "its predictions are unchanged, but to fit it again, first call set_params(strategy=...)"
        )


def _is_role_type(value: Any) -> bool:
    """Whether `value` is a concrete attrs class with behavior, and not a record such as `Granules`."""
    if not (isinstance(value, type) and attrs.has(value)) or inspect.isabstract(value):
        return False
    return issubclass(value, decisions.DecisionRule) or "__call__" in dir(value)


def _collect_roles() -> dict[str, type]:
    exports = (
        getattr(package, name) for package in _ROLE_PACKAGES for name in getattr(package, "__all__", ())
    )
    role_types = filter(_is_role_type, (*exports, Unsaved))
    return {re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower(): cls for cls in role_types}


#: Each class by its name in a file, which is its own name in snake case.
ROLES = _collect_roles()
_ROLE_NAMES = {role_type: name for name, role_type in ROLES.items()}


def get_saved_fields(role_type: type) -> dict[str, "attrs.Attribute[Any]"]:
    """The constructor's fields by their keys in a file. The variadic parts of a sequence have the key `of`."""
    fields = (field for field in attrs.fields(role_type) if field.init)
    return {"of" if field.metadata.get(SEQUENCE) else field.alias: field for field in fields}


def write_role(value: Any) -> Any:
    """A strategy, a decision rule, a nested classifier, or any parameter of one."""
    if type(value) is HyperboxClassifier:
        return {"role": _CLASSIFIER_ROLE} | write_classifier_parameters(value)
    if (name := _ROLE_NAMES.get(type(value))) is not None:
        fields = get_saved_fields(type(value))
        return {"role": name} | {key: write_role(getattr(value, field.name)) for key, field in fields.items()}
    if type(value) is tuple:
        return list(map(write_role, value))
    if callable(value) or isinstance(value, decisions.DecisionRule):
        return write_role(Unsaved(getattr(value, "__name__", type(value).__name__)))
    return write_value(value)


def read_role(node: JsonNode) -> Any:
    """The object that `node` names, or `None` for `null`. A field that `node` lacks takes its default."""
    if node.is_null:
        return None
    if (name := node["role"].read_choice([*ROLES, _CLASSIFIER_ROLE])) == _CLASSIFIER_ROLE:
        return read_classifier_parameters(node)
    arguments = {
        key: _read_argument(node[key])
        for key, field in get_saved_fields(ROLES[name]).items()
        if key in node.value or field.default is attrs.NOTHING
    }
    with node.wrap_errors():
        return ROLES[name](*arguments.pop("of", ()), **arguments)


def _read_argument(node: JsonNode) -> Any:
    if isinstance(node.value, list):
        return tuple(map(_read_argument, node.read_elements()))
    return read_role(node) if isinstance(node.value, dict) and "role" in node.value else read_value(node)


def write_classifier_parameters(model: HyperboxClassifier) -> dict[str, Any]:
    return {
        "strategy": write_role(model.strategy),
        "decision": write_role(model.decision),
        "distance": write_distance(model.distance),
        "scale": model.scale,
        **write_common_parameters(model),
    }


def read_classifier_parameters(node: JsonNode) -> HyperboxClassifier:
    """An unfitted classifier."""
    scale: Any = None if node["scale"].is_null else node["scale"].read_choice(["range"])
    return HyperboxClassifier(
        read_role(node["strategy"]),
        decision=read_role(node["decision"]),
        distance=read_distance(node["distance"]),
        scale=scale,
        **read_common_parameters(node),
    )


def write_distance(distance: DistanceLike) -> str:
    if distance is inclusion_distance:
        return "inclusion"
    if callable(distance):
        raise ValueError(
            f"the distance {distance!r} is your own code, which predictions need and a model file cannot contain; "
            f"use one of {list(DISTANCES)}, or pickle the model"
        )
    return distance


def read_distance(node: JsonNode) -> Any:
    name = node.read_choice([*DISTANCES, "inclusion"])
    return inclusion_distance if name == "inclusion" else name


def write_common_parameters(model: TableClassifier) -> dict[str, Any]:
    """The parameters that both estimators have."""
    weights = model.class_weight
    if isinstance(weights, Mapping):
        weights = [
            {"label": write_value(label), "weight": float(weight)} for label, weight in weights.items()
        ]
    return {"class_weight": weights, "n_jobs": write_value(model.n_jobs)}


def read_common_parameters(parameters: JsonNode) -> dict[str, Any]:
    node, job_count = parameters["class_weight"], parameters["n_jobs"]
    weights: Any = None
    if isinstance(node.value, list):
        weights = {read_value(pair["label"]): pair["weight"].read_number() for pair in node.read_elements()}
    elif not node.is_null:
        weights = node.read_choice(["balanced"])
    return {
        "class_weight": weights,
        "n_jobs": None if job_count.is_null else job_count.read_integer() or job_count.fail("other than 0"),
    }


def write_seed(seed: Any) -> Any:
    if not isinstance(seed, np.random.RandomState | np.random.Generator):
        return write_value(seed)
    is_generator = isinstance(seed, np.random.Generator)
    state: Any = seed.bit_generator.state if isinstance(seed, np.random.Generator) else seed.get_state(False)
    if is_generator and state["bit_generator"] == "PCG64":
        return {"pcg64": state}
    if is_generator or state["bit_generator"] != "MT19937":
        raise ValueError(f"random_state {seed!r} cannot be saved; set it to an integer with set_params")
    return {"mt19937": write_array(state["state"]["key"]), "position": state["state"]["pos"]}


def read_seed(node: JsonNode) -> Any:
    if not isinstance(node.value, dict):
        return None if node.is_null else node.read_integer(0)
    if "pcg64" in node.value:
        bit_generator, state = np.random.PCG64(), node["pcg64"]
        with state.wrap_errors():
            bit_generator.state = state.value
        return np.random.Generator(bit_generator)
    random, key = np.random.RandomState(), node["mt19937"].read_indices((_MERSENNE_WORD_COUNT,), 2**32)
    random.set_state(
        ("MT19937", key.astype(np.uint32), node["position"].read_integer(0, _MERSENNE_WORD_COUNT), 0, 0.0)
    )
    return random
