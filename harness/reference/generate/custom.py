"""Build the case of one custom operator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from flatbuffers import flexbuffers

from harness.model.graph import Tensor
from harness.model.schema import TYPE_CODES
from harness.reference.generate.params import Count, DType, Params, draw_values
from harness.reference.generate.single import Fed, as_custom, single
from harness.reference.generate.stream import Stream
from harness.reference.spec import Example


class CustomParams(Params):
    """A subclass's keys that are named in `OPTIONS` go to the operator under the same names."""

    OPTIONS: ClassVar[tuple[str, ...]] = ()
    TYPED: ClassVar[bool] = False
    """The operator has an option `T` for the type."""

    dtype: DType = "int16"

    def plain_input(self, stream: Stream) -> Fed:
        """The first input, with no scale or zero point."""
        values = draw_values(self.dtype, self.shape, stream, self.values)
        return Tensor(self.dtype, self.shape), values

    def example(
        self, name: str, inputs: Sequence[Fed | Tensor], outputs: Sequence[Tensor], **more: Any
    ) -> Example:
        options: Mapping[str, Any] = {key: getattr(self, key) for key in self.OPTIONS} | more
        options = {**options, "T": TYPE_CODES[self.dtype]} if self.TYPED else options
        stored = bytes(flexbuffers.Dumps(dict(sorted(options.items()))))
        return as_custom(single(name, inputs, outputs), stored)


class SequenceParams(CustomParams):
    """The keys of an operator that has one input and keeps state."""

    invokes: Count = 4

    def sequence(
        self, name: str, stream: Stream, outputs: Sequence[Tensor], **more: Any
    ) -> Example:
        fed = [self.plain_input(stream) for _ in range(self.invokes)]
        example = self.example(name, fed[:1], outputs, **more)
        return replace(example, samples=tuple((values,) for _, values in fed))
