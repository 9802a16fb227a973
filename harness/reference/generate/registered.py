"""Vectors and random cases for an operator whose reference a user has registered."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from flatbuffers import flexbuffers

from harness.core.errors import HilError, InputError
from harness.model.graph import Array, Node, Tensor, describe
from harness.model.schema import OP_CODES
from harness.reference.generate import calibrate, choices
from harness.reference.generate.params import Count, Dims, DType, draw_quantization
from harness.reference.generate.single import as_custom, single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Chooser, Context, Example, OpSpec

Function: TypeAlias = Callable[[list[Array], Node], Sequence[Array]]

_DTYPES = ("float32", "int8", "int16", "int32")


class RegisteredParams(calibrate.Rescaled):
    """The number and shapes of the outputs follow from what the reference returns."""

    count: Count = 1
    """How many inputs it has."""
    other_shape: Dims | None = None
    """The shape of each input after the first. It defaults to the first one's."""
    output_dtype: DType | None = None
    options: dict[str, bool | int | float | str] = {}  # noqa: RUF012 - pydantic copies it
    """The operator gets them as a FlexBuffer map."""


@dataclass(frozen=True)
class Registered:
    name: str
    function: Function
    keys: Mapping[str, Any]
    """The vector keys that every random case has."""

    def _call(self, inputs: Sequence[Array], node: Node) -> list[Array]:
        # Copies, so that a function that works in place cannot change what the device is sent.
        return [np.asarray(made) for made in self.function([a.copy() for a in inputs], node)]

    def compute(self, node: Node, inputs: Sequence[Array], _: Context) -> Sequence[Array]:
        outputs = self._call(inputs, node)
        made = [describe(output.dtype, output.shape) for output in outputs]
        if made != (wanted := [str(tensor) for tensor in node.outputs]):
            raise InputError(
                f"the reference for {self.name} returned [{', '.join(made)[:200]}], "
                f"and the model has [{', '.join(wanted)}]",
                "Return a list with one array for each output, in its type and shape.",
            )
        return outputs

    def _build(self, params: RegisteredParams, stream: Stream) -> Example:
        first = params.first_input(stream)
        shape = params.shape if params.other_shape is None else params.other_shape
        others = (replace(first[0], shape=shape) for _ in range(params.count - 1))
        fed = [first, *(params.further_input(tensor, stream) for tensor in others)]
        dtype = params.output_dtype or params.dtype
        usual = Tensor(dtype, (), draw_quantization(dtype, stream))
        output = params.output_like(first[0] if dtype == params.dtype else usual, shape, stream)

        def example(outputs: Sequence[Tensor]) -> Example:
            plain = single(self.name, fed, outputs)
            stored = bytes(flexbuffers.Dumps(params.options)) if params.options else b""
            return plain if self.name in OP_CODES else as_custom(plain, stored)

        trial = example([replace(output, shape=params.shape)])
        try:
            with np.errstate(all="ignore"):
                results = self._call(trial.samples[0], trial.graph.nodes[0])
        except Exception as error:  # It is the user's code.
            raise InputError(
                f"the reference for {self.name} raised {error!r} on {params.count} of {first[0]}",
                "Give the `dtype`, `shape`, `count` and `options` that it takes.",
            ) from error
        if {result.dtype.name for result in results} != {dtype}:
            made = ", ".join(describe(result.dtype, result.shape) for result in results)
            raise InputError(
                f"the reference for {self.name} returned [{made[:200]}] for {first[0]}",
                f"Return a list of {dtype} arrays, or give another `dtype` or `output_dtype`.",
            )
        return example([replace(output, shape=result.shape) for result in results])

    def _takes(self, dtype: str, rank: int) -> bool:
        keys = {"dtype": dtype, "shape": [2] * rank} | dict(self.keys)
        own = {key: value for key, value in keys.items() if key in RegisteredParams.model_fields}
        try:
            self._build(RegisteredParams.model_validate(own), Stream(self.name, 0))
        except (HilError, ValueError):
            return False
        return True

    @functools.cached_property
    def spec(self) -> OpSpec:
        """Random cases have the types and ranks for which the reference gives a result."""
        offered = (str(self.keys["dtype"]).lower(),) if "dtype" in self.keys else _DTYPES
        ranks = {d: [rank for rank in range(1, 5) if self._takes(d, rank)] for d in offered}
        dtypes = tuple(dtype for dtype in offered if ranks[dtype])

        def draw(chooser: Chooser, budget: int) -> dict[str, Any]:
            keys = calibrate.draw_numbers(chooser, dtype := chooser.pick(dtypes))
            room = max(1, budget // int(self.keys.get("count", 1)))
            shape = choices.shape(chooser, chooser.pick(ranks[dtype]), room)
            return keys | {"shape": shape} | dict(self.keys) | {"dtype": dtype}

        return OpSpec(self.name, self.compute, RegisteredParams, self._build, draw, dtypes)
