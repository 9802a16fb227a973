"""Find out in which precision a build of TFLM works out its multipliers.

A multiplier is a ratio of scales. In some kernels TFLM 90b983c2 rounds that ratio to float32, and
later releases keep it in float64. Both are sound, but now and then a result differs by one step.
A library does not say which it has, so each kernel is given a tiny case that tells them apart.
"""

from collections.abc import Callable

import numpy as np

from harness.model.graph import Array, Graph
from harness.reference.generate.stream import Stream
from harness.reference.interpreter import Interpreter
from harness.reference.registry import operators
from harness.reference.spec import Example, Rounding


def probe(name: str) -> Example:
    """Its result lies so near a tie that the precision decides it, in either rounding mode."""
    spec = operators()[name]
    keys = spec.ratio_probe or {}
    common = {"shape": [1, len(keys["values"])], "zero_point": 0, "output_zero_point": 0}
    return spec.build(spec.params.model_validate({**common, **keys}), Stream(name, 0))


def float32_answer(example: Example, rounding: Rounding) -> Array:
    interpreter = Interpreter(example.graph, rounding, frozenset(example.graph.op_names))
    return interpreter.invoke(example.samples[0])[0]


class RatioProbe:
    """Asks a device about each operator once, and only when a model has it."""

    def __init__(self, run: Callable[[Example], Array | None], rounding: Rounding) -> None:
        """`run` gives the device's output for an example, or None if it gives none."""
        self._run = run
        self._rounding = rounding
        self._is_float32: dict[str, bool] = {}

    def float32_in(self, graph: Graph) -> frozenset[str]:
        """The model's operators that have float32 ratios on the device."""
        names = {
            node.operator.name
            for subgraph in graph.subgraphs
            for node in subgraph.nodes
            if any(t.quantization for t in node.outputs)
            if (spec := operators().get(node.operator.name)) and spec.ratio_probe
        }
        for name in sorted(names - self._is_float32.keys()):
            example = probe(name)
            found, if_float32 = self._run(example), float32_answer(example, self._rounding)
            self._is_float32[name] = found is not None and np.array_equal(found, if_float32)
        return frozenset(name for name in names if self._is_float32[name])
