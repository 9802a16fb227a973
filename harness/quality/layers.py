"""Where along a network quantization adds noise, and which layer's alone costs the output most.

Both models run on the NumPy reference. For the cost of one layer, the float model runs with that
layer's weights and output rounded as the quantized model has them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from harness.cases.case import Case, Sample
from harness.cases.task import FloatModel
from harness.cases.trace import Arithmetic, traces
from harness.model.graph import Array
from harness.model.layer_names import layer_name_of
from harness.quality.causes import ValueSum, weights_cause
from harness.quality.float_run import FloatRun, QuantizedPart
from harness.quality.pairing import LayerPairs, dequantized, pair_layers, weights_of

_MOST_SAMPLES, _FEWEST_SAMPLES = 64, 8
_MOST_VALUES = 1 << 26
"""That all the runs of the float model may compute together, which bounds the time."""
_SAME_WEIGHTS = 0.9
_FIXED_RANGE = ("SOFTMAX", "LOG_SOFTMAX", "LOGISTIC", "TANH", "L2_NORMALIZATION")
"""No calibration decides the scale of their outputs."""


@dataclass(frozen=True, slots=True)
class LayerNoise:
    """A ratio is None where there is no noise, or no signal."""

    index: int
    op: str
    name: str
    snr_db: float | None
    """Of its output in the quantized model, against the float model's."""
    alone_snr_db: float | None = None
    """Of the model's output, when this layer alone is quantized."""


@dataclass(frozen=True, slots=True)
class LayerLosses:
    samples: int = 0
    layers: tuple[LayerNoise, ...] = ()
    worst_layer: int | None = None
    cause: str = ""
    notes: tuple[str, ...] = ()


class NoiseSum:
    def __init__(self) -> None:
        self.signal = self.noise = 0.0

    def add(self, right: Array, noisy: Array) -> None:
        right = right.astype(np.float64).ravel()
        error = noisy.ravel() - right
        self.signal += float(right @ right)
        self.noise += float(error @ error)

    @property
    def snr_db(self) -> float | None:
        is_finite = 0 < self.signal < math.inf and 0 < self.noise < math.inf
        return round(10 * math.log10(self.signal / self.noise), 2) if is_finite else None


def layer_losses(case: Case) -> LayerLosses:
    """It raises what the reference raises for a model that it cannot run."""
    assert case.against
    case = replace(case, samples=_chosen(case, case.against))
    assert case.against
    graph, main, plain = case.graph, case.graph.main, FloatRun(case)
    plain.invoke()
    pairs = pair_layers(graph, case.against, next(traces(case, Arithmetic())), plain.values)
    parts = _parts(case, case.against, pairs)
    made = {n: op.outputs[0] for n, op in enumerate(main.operators) if op.outputs}
    along = {
        n: NoiseSum()
        for n, index in made.items()
        if index in pairs.tensors and plain.values[pairs.tensors[index]].dtype.kind == "f"
        if main.tensors[index].dtype != "resource"
    }
    plain = FloatRun(case)
    for ours in traces(case, Arithmetic()):
        plain.invoke()
        for position, noise in along.items():
            index = made[position]
            noise.add(
                plain.values[pairs.tensors[index]], dequantized(ours[index], main.tensors[index])
            )

    alone = dict(zip(parts, _costs(case, list(parts.values())), strict=True))
    layers = tuple(
        LayerNoise(
            n,
            main.operators[n].name,
            layer_name_of(main.nodes[n]),
            noise.snr_db,
            alone[n].snr_db if n in alone else None,
        )
        for n, noise in along.items()
    )
    notes = _pairing_notes(case, pairs)
    if case.is_random:
        notes.append("the float model was compared on random data; real data may lose elsewhere")
    worst = max((n for n in alone if n >= 0), key=lambda n: alone[n].noise, default=None)
    if worst is None or not alone[worst].noise > 0:
        return LayerLosses(len(case.samples), layers, notes=tuple(notes))
    for place in range(len(main.inputs)):
        if ~place in alone and alone[~place].noise > alone[worst].noise:
            cause = _values_cause(case, parts[~place], "it")
            notes.append(
                f"quantizing input {place} costs more than any layer" + (cause and f": {cause}")
            )
    cause = _cause(case, worst, parts[worst])
    return LayerLosses(len(case.samples), layers, worst, cause, tuple(notes))


def _chosen(case: Case, original: FloatModel) -> Sequence[Sample]:
    """Spread over the data, which may be sorted by class. A sequence gives its first."""
    main = original.graph.main
    values = len(main.operators) * sum(tensor.size for tensor in main.tensors)
    count = min(
        len(case.samples), _MOST_SAMPLES, max(_FEWEST_SAMPLES, _MOST_VALUES // (values + 1))
    )
    if case.keep_state:
        return case.samples[:count]
    return [case.samples[n * len(case.samples) // count] for n in range(count)]


def _parts(case: Case, original: FloatModel, pairs: LayerPairs) -> dict[int, QuantizedPart]:
    """What each layer quantizes, by its place; and each input, by its place inverted.

    A layer that keeps the scale of its input, such as a RESHAPE or a pool, goes with the one
    that set the scale.
    """
    main, parts = case.graph.main, dict[int, QuantizedPart]()
    owners = {index: ~place for place, index in enumerate(main.inputs)}
    for position, operator in enumerate(main.operators):
        weights = weights_of(case.graph, operator)
        if weights and position in pairs.layers:
            theirs = original.graph.main.operators[pairs.layers[position]].inputs
            parts[position] = QuantizedPart(
                weights={
                    theirs[n]: tensor
                    for n, tensor in weights.items()
                    if n < len(theirs) and theirs[n] >= 0
                    if original.graph.main.tensors[theirs[n]].size == tensor.size
                }
            )
        for index in operator.outputs:
            scale = main.tensors[index].quantization
            alike = [
                i for i in operator.inputs if i in owners and main.tensors[i].quantization == scale
            ]
            owners[index] = owners[alike[0]] if len(alike) == 1 and not weights else position
    for index, owner in owners.items():
        if index in pairs.tensors and (tensor := main.tensors[index]).is_quantized:
            parts.setdefault(owner, QuantizedPart()).values.setdefault(pairs.tensors[index], tensor)
    return parts


def _costs(case: Case, changes: Sequence[QuantizedPart]) -> list[NoiseSum]:
    """The noise that each change adds to the outputs. Each output counts by its own signal."""
    state = {each.output for each in case.feedback}
    places = [n for n in range(len(case.graph.outputs)) if n not in state] or sorted(state)
    plain, runs = FloatRun(case), [FloatRun(case, each) for each in changes]
    sums = [[NoiseSum() for _ in places] for _ in changes]
    for _ in case.samples:
        right = plain.invoke()
        for run, noises in zip(runs, sums, strict=True):
            noisy = run.invoke(plain.values)
            for place, noise in zip(places, noises, strict=True):
                noise.add(right[place], noisy[place])
    totals = [NoiseSum() for _ in changes]
    for total, noises in zip(totals, sums, strict=True):
        total.signal, total.noise = len(noises), sum(n.noise / n.signal for n in noises if n.signal)
    return totals


def _cause(case: Case, position: int, part: QuantizedPart) -> str:
    if case.graph.main.operators[position].name in _FIXED_RANGE:
        return ""
    of_values, of_weights = _costs(case, [replace(part, weights={}), replace(part, values={})])
    if of_values.noise >= of_weights.noise:
        return _values_cause(case, part, "its output")
    index, tensor = max(part.weights.items(), key=lambda item: item[1].size)
    run = FloatRun(case)
    run.invoke()
    is_depthwise = case.graph.main.operators[position].name == "DEPTHWISE_CONV_2D"
    return weights_cause(tensor, run.values[index], -1 if is_depthwise else 0)


def _values_cause(case: Case, part: QuantizedPart, subject: str) -> str:
    if case.is_random or len(case.samples) < _FEWEST_SAMPLES or not part.values:
        return ""  # Such data say nothing about what a range should be.
    index, tensor = next(iter(part.values.items()))
    run, values = FloatRun(case), ValueSum(tensor)
    for _ in case.samples:
        run.invoke()
        values.add(run.values[index])
    return values.cause(subject)


def _pairing_notes(case: Case, pairs: LayerPairs) -> list[str]:
    operators, notes = case.graph.main.operators, []
    alone = [
        n for n, op in enumerate(operators) if weights_of(case.graph, op) and n not in pairs.layers
    ]
    unlike = [n for n, cosine in pairs.likeness.items() if cosine < _SAME_WEIGHTS]
    for found, words in ((alone, "has no layer like"), (unlike, "has other weights in")):
        if found:
            more = f" and {len(found) - 1} more" * (len(found) > 1)
            notes.append(
                f"the float model {words} layer {found[0]}, {operators[found[0]].name}{more}, "
                "so it may not be this model's original"
            )
    return notes
