"""Find an operator's definition by name."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from harness.core.errors import InputError
from harness.model.graph import Array, Node, describe
from harness.reference import ops
from harness.reference.spec import Context, OpSpec

Computation: TypeAlias = Callable[[Node, Sequence[Array], Context], Sequence[Array]]

_users: dict[str, Computation] = {}


@functools.cache
def operators() -> Mapping[str, OpSpec]:
    """Every shipped operator of the reference, sorted by name."""
    found: list[OpSpec] = []
    for module in pkgutil.iter_modules(ops.__path__):
        found += importlib.import_module(f"{ops.__name__}.{module.name}").OPS
    return {spec.name: spec for spec in sorted(found, key=lambda spec: spec.name)}


def computation(name: str) -> Computation | None:
    if name in _users:
        return _users[name]
    return operators()[name].compute if name in operators() else None


def register_reference(name: str, function: Callable[[list[Array], Node], Sequence[Array]]) -> None:
    """Say what an operator computes: a custom one, or a builtin that the reference lacks.

    `function(inputs, node)` returns the list of outputs, in the types and shapes of
    `node.outputs`. The node also holds the quantization and `operator.custom_options`.
    """

    def compute(node: Node, inputs: Sequence[Array], _: Context) -> Sequence[Array]:
        # Copies, so that a function that works in place cannot change what the device is sent.
        outputs = [np.asarray(made) for made in function([a.copy() for a in inputs], node)]
        made = [describe(output.dtype, output.shape) for output in outputs]
        if made != (wanted := [str(tensor) for tensor in node.outputs]):
            raise InputError(
                f"the reference for {name} returned [{', '.join(made)[:200]}], "
                f"and the model has [{', '.join(wanted)}]",
                "Return a list with one array for each output, in its type and shape.",
            )
        return outputs

    _users[name] = compute
