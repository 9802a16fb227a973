"""UNIDIRECTIONAL_SEQUENCE_LSTM: the plain LSTM, whose state lasts from one invoke to the next.

    gates  = input weights @ x + bias + recurrent weights @ hidden
    cell   = clip(sigmoid(forget gate) * cell + sigmoid(input gate) * tanh(cell gate))
    hidden = sigmoid(output gate) * tanh(cell)

In integers, a gate is int16 with 12 fraction bits, and each curve gives 15.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from harness.model.graph import Array, Node, Tensor
from harness.reference import bugs, rules
from harness.reference.arithmetic import numbers, tables
from harness.reference.arithmetic.fixedpoint import Multiplier, shift_ties_up
from harness.reference.arithmetic.weighted import BIAS_TYPES
from harness.reference.generate import lstm as cases
from harness.reference.spec import Context, ErrorBound, KnownBug, OpSpec

_INPUTS = 24
# Each has a tensor for the input, forget, cell and output gates, in that order.
_WEIGHTS, _RECURRENT, _BIASES = slice(1, 5), slice(5, 9), slice(12, 16)
_HIDDEN, _CELL = 18, 19
_VARIANTS = {
    "peepholes": slice(9, 12),
    "a projection": slice(16, 18),
    "layer normalization": slice(20, 24),
}
_GATE_BITS, _CURVE_BITS = 12, 15
_LOW, _HIGH = -(2**15), 2**15 - 1

_Step: TypeAlias = Callable[[Array, Array, Array], tuple[Array, Array]]
"""It takes the input's gate sums, the hidden state and the cell, and returns the new states."""


def _present(tensors: Sequence[Tensor | None]) -> list[Tensor]:
    found = [tensor for tensor in tensors if tensor]
    rules.require(len(found) == len(tensors), "an input that it needs is absent")
    return found


def _check(node: Node) -> None:
    given, result = node.inputs, rules.output(node)
    rules.require(len(given) in (20, _INPUTS), f"it has {len(given)} inputs, and takes {_INPUTS}")
    rules.cover(len(given) == _INPUTS, "TFLM has no LSTM of 20 inputs")
    rules.cover(given[1], "TFLM has no LSTM without an input gate")
    for variant, places in _VARIANTS.items():
        rules.cover(not any(given[places]), f"TFLM has no LSTM with {variant}")
    source, hidden, cell = _present([given[0], given[_HIDDEN], given[_CELL]])
    weights, recurrent, biases = (_present(given[at]) for at in (_WEIGHTS, _RECURRENT, _BIASES))
    rules.rank(source, 3)
    rules.rank(hidden, 2, "hidden state")
    rules.require(hidden.is_variable and cell.is_variable, "its state is not in variable tensors")
    rules.same_type(source, hidden, result)
    rules.same_type(*weights, *recurrent)
    rules.same_type(*biases)
    batch, units = source.shape[bool(node.options.get("time_major"))], hidden.shape[1]
    for group, shape in (
        (weights, (units, source.shape[2])),
        (recurrent, (units, units)),
        (biases, (units,)),
    ):
        for tensor in group:
            rules.require(tensor.shape == shape, f"{tensor} must have the shape {list(shape)}")
    rules.require(
        hidden.size == cell.size == batch * units, f"its state does not fit a batch of {batch}"
    )
    rules.stored_shape(result, (*source.shape[:2], units))
    rules.covered_type(source, numbers.TYPES)
    is_float = source.dtype == "float32"
    rules.covered_type(weights[0], ("float32" if is_float else "int8",))
    rules.covered_type(cell, ("float32" if is_float else "int16",))
    rules.covered_type(biases[0], BIAS_TYPES[source.dtype][:1])
    activation = node.options.get("fused_activation_function")
    rules.cover(activation == "TANH", f"the activation {activation}")


def _stacked(values: Sequence[Array], places: slice) -> Array:
    """The four gates side by side. float64 holds every integer sum exactly."""
    return np.concatenate(values[places]).astype(np.float64).T


def _real_sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def _float_kernel(node: Node, values: Sequence[Array]) -> tuple[Callable[[Array], Array], _Step]:
    weights, recurrent, bias = (_stacked(values, at) for at in (_WEIGHTS, _RECURRENT, _BIASES))
    clip = node.options.get("cell_clip", 0)

    def step(from_input: Array, hidden: Array, cell: Array) -> tuple[Array, Array]:
        sums = from_input + hidden @ recurrent
        input_gate, forget_gate, cell_gate, output_gate = np.split(sums, 4, axis=-1)
        cell = _real_sigmoid(forget_gate) * cell + _real_sigmoid(input_gate) * np.tanh(cell_gate)
        cell = np.clip(cell, -clip, clip) if clip > 0 else cell
        return _real_sigmoid(output_gate) * np.tanh(cell), cell

    return lambda x: np.asarray(x @ weights + bias), step


def _positions(fraction_bits: int) -> Array:
    """Every int16, in the order of its bits, as a place in the sigmoid table."""
    every = np.arange(2**16).astype(np.int16).astype(np.int64)
    spare = fraction_bits - _GATE_BITS
    return shift_ties_up(3 * every, spare) if spare > 0 else 3 * every << -spare


@functools.cache
def _sigmoid() -> Array:
    """A lookup table that an int16 gate indexes."""
    return tables.logistic(_positions(_GATE_BITS))


@functools.cache
def _tanh(fraction_bits: int) -> Array:
    return tables.tanh(_positions(fraction_bits))


def _clamp(values: Array, low: int = _LOW, high: int = _HIGH) -> Array:
    return np.asarray(np.minimum(np.maximum(values, low), high))  # Quicker than `np.clip`.


def _integer_kernel(
    node: Node, values: Sequence[Array], context: Context, clamps_terms: bool
) -> tuple[Callable[[Array], Array], _Step]:
    source, hidden_state, cell_state = _present([node.inputs[at] for at in (0, _HIDDEN, _CELL)])
    numbers.cover_symmetric_int16(source, hidden_state, cell_state)
    rules.cover(
        numbers.quantization(hidden_state) == numbers.quantization(node.outputs[0]),
        "an output that is quantized otherwise than the hidden state",
    )
    units, rounding, cell_scale = hidden_state.shape[1], context.rounding, numbers.scale(cell_state)
    cell_bits = round(-math.log2(cell_scale))
    rules.cover(0 <= cell_bits <= 24, f"the cell scale {cell_scale:g}")

    def gates_from(tensor: Tensor, places: slice, bias: Array | int) -> Callable[[Array], Array]:
        found = [numbers.quantization(each) for each in _present(node.inputs[places])]
        rules.cover(not any(q.zero_point for q in found), "weights with a zero point")
        products = np.repeat([q.scale * numbers.scale(tensor) for q in found], units)
        to_gate = Multiplier.of(products.astype(numbers.precision(node, context)) * 2**_GATE_BITS)
        weights = _stacked(values, places)
        offsets = bias - numbers.quantization(tensor).zero_point * weights.sum(0).astype(np.int64)
        if tensor.dtype == "int8" and len(weights) <= 1024:
            weights = weights.astype(np.float32)  # Still exact, and twice as quick.

        def gates(x: Array) -> Array:
            sums = (x.astype(weights.dtype) @ weights).astype(np.int64) + offsets
            is_wide = tensor.dtype == "int16"
            return to_gate.apply_wide(sums) if is_wide else to_gate.apply(sums, rounding)

        return gates

    from_input = gates_from(source, _WEIGHTS, np.concatenate(values[_BIASES]))
    from_hidden = gates_from(hidden_state, _RECURRENT, 0)
    forget_multiplier = Multiplier.of(2.0**-_CURVE_BITS)
    input_multiplier = Multiplier.of(2.0 ** (-2 * _CURVE_BITS) / cell_scale)
    output_multiplier = Multiplier.of(2.0 ** (-2 * _CURVE_BITS) / numbers.scale(hidden_state))
    clip = node.options.get("cell_clip", 0)
    high = int(min(clip / cell_scale, _HIGH)) if clip > 0 else _HIGH
    low = -high if clip > 0 else _LOW
    ends, zero_point = np.iinfo(hidden_state.dtype), numbers.quantization(hidden_state).zero_point
    term = _clamp if clamps_terms else np.asarray

    def step(from_input: Array, hidden: Array, cell: Array) -> tuple[Array, Array]:
        gates = _clamp(from_input + term(from_hidden(hidden))).reshape(-1, 4, units)
        input_gate, forget_gate, _, output_gate = _sigmoid()[gates].swapaxes(0, 1)
        update = term(input_multiplier.apply(input_gate * _tanh(_GATE_BITS)[gates[:, 2]], rounding))
        cell = _clamp(forget_multiplier.apply(forget_gate * cell, rounding) + update, low, high)
        steps = output_multiplier.apply(output_gate * _tanh(cell_bits)[cell], rounding)
        return _clamp(steps + zero_point, ends.min, ends.max), cell

    return lambda x: _clamp(from_input(x)), step


def _kernel(
    node: Node, values: Sequence[Array], context: Context, clamps_terms: bool
) -> tuple[Callable[[Array], Array], _Step]:
    _check(node)
    if node.outputs[0].dtype == "float32":
        return _float_kernel(node, values)
    return _integer_kernel(node, values, context, clamps_terms)


def _compute(
    node: Node, values: Sequence[Array], context: Context, clamps_terms: bool = True
) -> list[Array]:
    kernel = functools.partial(_kernel, node, values, context, clamps_terms)
    from_input, step = context.once(clamps_terms, node, values[1 : _BIASES.stop], kernel)
    result = np.empty(node.outputs[0].shape, node.outputs[0].dtype)
    time = 0 if node.options.get("time_major") else 1
    hidden, cell = (values[at].reshape(-1, result.shape[2]) for at in (_HIDDEN, _CELL))
    for index, input_sums in enumerate(from_input(values[0].swapaxes(0, time))):
        hidden, cell = step(input_sums, hidden, cell)
        result.swapaxes(0, time)[index] = hidden
    states = zip((hidden, cell), values[_HIDDEN : _CELL + 1], strict=True)
    return [result, *(new.astype(old.dtype).reshape(old.shape) for new, old in states)]


def _as_cmsis(node: Node, values: Sequence[Array], context: Context) -> list[Array]:
    """Each invoke starts from real zeros, and a sum is clamped but not its second term."""
    zero_point = numbers.quantization(node.outputs[0]).zero_point
    cleared = np.full_like(values[_HIDDEN], zero_point), np.zeros_like(values[_CELL])
    return _compute(node, [*values[:_HIDDEN], *cleared], context, clamps_terms=False)


def _error(node: Node, values: Sequence[Array], output: Array) -> Array:
    weights, recurrent, bias = (
        np.abs(_stacked(values, places)) for places in (_WEIGHTS, _RECURRENT, _BIASES)
    )
    magnitude = np.abs(values[0]) @ weights + recurrent.sum(0) + bias
    worst = magnitude.reshape(*output.shape[:2], 4, -1).max(axis=2)
    return numbers.sum_error(worst, len(weights) + len(recurrent) + 3) + 8 * numbers.ROUNDOFF


def _macs(node: Node) -> int:
    result = node.outputs[0]
    return 4 * result.size * (_present(node.inputs[:1])[0].shape[2] + result.shape[2])


OPS = (
    OpSpec(
        cases.NAME,
        _compute,
        cases.LstmParams,
        cases.build,
        cases.draw,
        numbers.TYPES,
        ErrorBound(
            "the rounding of one step's gates, in any order, and of the curves; what the state "
            "carries from step to step counts as a network's error",
            _error,
        ),
        _macs,
        (
            KnownBug(
                "cmsis-lstm-forgets-state",
                "cmsis-nn",
                ("wrong-value",),
                "with CMSIS-NN, an integer LSTM starts each invoke from zeros and not from its "
                "state; it also adds to a gate what the reference kernel first clamps to int16",
                bugs.is_quantized,
                predict=_as_cmsis,
                seen=f"{bugs.WITH_CMSIS_NN}; NXP's a242972",
            ),
        ),
        ratio_probe={
            "shape": [1, 12, 1],
            "values": [-31, 7, 19, -2, 29, -13, 23, -17, 5, -27, 11, 31],
            "units": 12,
            "spread": 1.059875,
            "output_scale": 0.002,
        },
        has_weights=True,
        refuses_uint8=True,
    ),
)
