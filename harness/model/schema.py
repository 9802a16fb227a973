"""Names and codes of the `.tflite` schema, and the layout of its option tables."""

import functools
import importlib.machinery
import importlib.util
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


@functools.cache
def table_module(table: str) -> Any:
    """One module of the `tflite` package, without the 186 others that importing it would load."""
    package = importlib.util.find_spec("tflite")
    spec = package and importlib.machinery.PathFinder.find_spec(
        table, package.submodule_search_locations
    )
    assert spec and spec.loader, table
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def generated(name: str) -> Any:
    """The class of a table or an enum."""
    return getattr(table_module(name), name)


def _names(enum: str) -> dict[int, str]:
    members = vars(generated(enum)).items()
    return {code: name for name, code in members if isinstance(code, int) and name[0] != "_"}


def _codes(names: Mapping[int, str]) -> dict[str, int]:
    return {name: code for code, name in names.items()}


OP_NAMES = _names("BuiltinOperator")
OP_CODES = _codes(OP_NAMES)
TYPE_NAMES = {code: name.lower() for code, name in _names("TensorType").items()}
# Types that TFLM has and the schema package does not yet.
TYPE_NAMES |= {19: "int2", 20: "uint4", 21: "float8_e4m3fn", 22: "float8_e5m2"}
TYPE_CODES = _codes(TYPE_NAMES)
TABLE_NAMES = _names("BuiltinOptions")
TABLE_CODES = _codes(TABLE_NAMES)

NUMPY_TYPES = frozenset(
    name for name in TYPE_CODES if re.fullmatch(r"bool|(u?int|float|complex)(8|16|32|64|128)", name)
)
"""The types whose tensors are NumPy arrays."""

_TYPE_FIELDS = (
    "idx_out_type",
    "in_data_type",
    "out_data_type",
    "out_type",
    "output_type",
    "quantized_bias_type",
)
_ENUM_FIELDS: dict[str, Mapping[int, str]] = {
    "padding": _names("Padding"),
    "fused_activation_function": _names("ActivationFunctionType"),
    **dict.fromkeys(_TYPE_FIELDS, TYPE_NAMES),
}


def item_bytes(dtype: str) -> int:
    """The room that one element takes; a byte for the types that NumPy lacks."""
    return np.dtype(dtype).itemsize if dtype in NUMPY_TYPES else 1


@dataclass(frozen=True)
class OptionField:
    name: str
    accessor: str
    """The name in the generated code, such as `StrideW`."""
    add: Callable[[Any, Any], None]
    is_vector: bool

    def decode(self, stored: Any) -> Any:
        if isinstance(stored, bytes):
            return stored.decode("utf-8", "surrogateescape")
        return _ENUM_FIELDS[self.name].get(stored, stored) if self.name in _ENUM_FIELDS else stored

    def encode(self, value: Any) -> Any:
        if self.name in _ENUM_FIELDS and isinstance(value, str):
            return _codes(_ENUM_FIELDS[self.name])[value]
        return value


@functools.cache
def option_fields(table: str) -> Mapping[str, OptionField]:
    """The fields of an options table by name, found from its generated `Add` functions."""
    module = table_module(table)
    fields = {}
    for function, add in vars(module).items():
        if function.startswith(f"{table}Add"):
            accessor = function.removeprefix(f"{table}Add")
            name = re.sub(r"(?<!^)(?=[A-Z])", "_", accessor).lower()
            is_vector = hasattr(generated(table), f"{accessor}AsNumpy")
            fields[name] = OptionField(name, accessor, add, is_vector)
    return fields
