"""Run the float model on a case's data, with some of its tensors quantized or none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import overload

import numpy as np

from harness.cases.case import Case, Sample
from harness.cases.classifier import real_values
from harness.cases.trace import Arithmetic, traces
from harness.model.feedback import Feedback
from harness.model.graph import Array, Node, Tensor
from harness.quality.causes import rounded
from harness.quality.pairing import dequantized
from harness.reference.registry import computation
from harness.reference.spec import Computation, Context


@dataclass
class QuantizedPart:
    """What is quantized, by the index of the float model's tensor."""

    values: dict[int, Tensor] = field(default_factory=dict)
    weights: dict[int, Tensor] = field(default_factory=dict)


class _RealSamples(Sequence[Sample]):
    """A case's samples as its float model takes them."""

    def __init__(self, case: Case, changes: QuantizedPart) -> None:
        self._case, self._changes = case, changes

    def __len__(self) -> int:
        return len(self._case.samples)

    def __iter__(self) -> Iterator[Sample]:
        return map(self._real, self._case.samples)

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Sample]: ...
    def __getitem__(self, index: int | slice) -> Sample | Sequence[Sample]:
        found = self._case.samples[index]
        return self._real(found) if isinstance(found, Sample) else tuple(map(self._real, found))

    def _real(self, sample: Sample) -> Sample:
        case, original, inputs = self._case, self._case.against, []
        assert original
        real = sample.real_inputs or tuple(map(real_values, sample.inputs, case.graph.inputs))
        for place, tensor in enumerate(original.graph.inputs):
            values = real[original.inputs.index(place)].astype(tensor.dtype).reshape(tensor.shape)
            quantized = self._changes.values.get(original.graph.main.inputs[place])
            inputs.append(rounded(values, quantized) if quantized else values)
        return Sample(tuple(inputs))


class FloatRun:
    """It goes through the samples in order, on the NumPy reference."""

    def __init__(self, case: Case, changes: QuantizedPart | None = None) -> None:
        assert case.against
        original, graph = case.against, case.against.graph
        self._changes = changes = changes or QuantizedPart()
        self._weights = {
            index: dequantized(tensor.data, tensor).astype(np.float32)
            for index, tensor in changes.weights.items()
            if tensor.data is not None
        }
        self._main = {id(operator) for operator in graph.main.operators}
        self._outputs = [graph.main.outputs[place] for place in original.outputs]
        is_fed_alike = changes.values.keys().isdisjoint(graph.main.inputs)
        self._starts_alike = is_fed_alike and not (graph.is_stateful or case.feedback)
        self._plain: Mapping[int, Array] = {}
        self.values: Mapping[int, Array] = {}
        """Every tensor of the latest invoke."""
        feedback = tuple(
            Feedback(original.outputs[each.output], original.inputs[each.input])
            for each in case.feedback
        )
        known = {name: computation(name) for name in graph.op_names}
        instead = {name: self._changed(each) for name, each in known.items() if each}
        twin = replace(case, graph=graph, samples=_RealSamples(case, changes), feedback=feedback)
        self._traces = traces(twin, Arithmetic(), instead)

    def invoke(self, plain: Mapping[int, Array] | None = None) -> tuple[Array, ...]:
        """The next sample's outputs, in the order of the quantized model's.

        `plain` has its tensors from a run without changes. They hold up to the first change.
        """
        self._plain = plain if plain and self._starts_alike else {}
        self.values = next(self._traces)
        return tuple(self.values[index] for index in self._outputs)

    def _changed(self, compute: Computation) -> Computation:
        def changed(node: Node, taken: Sequence[Array], context: Context) -> Sequence[Array]:
            operator = node.operator
            if id(operator) not in self._main:
                return compute(node, taken, context)
            if not self._weights.keys().isdisjoint(operator.inputs):
                self._plain = {}
                taken = [
                    self._weights.get(index, given).reshape(given.shape)
                    for index, given in zip(operator.inputs, taken, strict=True)
                ]
            known = [self._plain[index] for index in operator.outputs if self._plain]
            made = known or list(compute(node, taken, context))
            for place, index in enumerate(operator.outputs):
                if tensor := self._changes.values.get(index):
                    made[place], self._plain = rounded(made[place], tensor), {}
            return made

        return changed
