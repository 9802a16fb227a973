"""What quantization cost: a board's outputs beside those of the float model, on the same data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.cases.case import Case, Sample
from harness.cases.classifier import Classifier, real_values
from harness.model.graph import Array
from harness.quality.detection import Detection
from harness.quality.float_run import FloatRun
from harness.quality.layers import LayerNoise, NoiseSum, layer_losses
from harness.quality.regression import RegressionErrors
from harness.quality.task_sum import TaskSum

_MOST_LISTED = 20


@dataclass(frozen=True, slots=True)
class ChangedDecision:
    sample: str
    float_class: str
    device_class: str
    label: str | None


@dataclass(frozen=True, slots=True)
class AgainstFloat:
    model: str
    samples: int
    snr_db: float | None = None
    """Of the device's outputs. Of several, the worst."""
    accuracy: float | None = None
    """The float model's, as are `regression` and `detection`."""
    accuracy_drop: float | None = None
    changed_decisions: int | None = None
    changed: tuple[ChangedDecision, ...] = ()
    """The first few."""
    regression: RegressionErrors | None = None
    detection: Detection | None = None
    worst_layer: int | None = None
    cause: str = ""
    layers: tuple[LayerNoise, ...] = ()
    layer_samples: int = 0
    """How many samples the figures of the layers come from."""

    @property
    def worst(self) -> str:
        """In words. Empty if no layer was found."""
        layer = next((each for each in self.layers if each.index == self.worst_layer), None)
        if layer is None:
            return ""
        name, cause = layer.name and f" ({layer.name})", self.cause and f": {self.cause}"
        return f"layer {layer.index}, {layer.op}{name}, costs most{cause}"


class AgainstSum:
    """Its methods raise what the reference raises for a model that it cannot run."""

    def __init__(self, case: Case, classifier: Classifier | None) -> None:
        assert case.against
        self._case, self._original, self._classifier = case, case.against, classifier
        self._tensors = [case.against.graph.outputs[place] for place in case.against.outputs]
        self._run = FloatRun(case)
        self._task = TaskSum(case, self._tensors)
        state = {each.output for each in case.feedback}
        self._noises = {n: NoiseSum() for n in range(len(self._tensors)) if n not in state}
        self._samples = self._changes = self._float_right = self._device_right = 0
        self._changed: list[ChangedDecision] = []

    def add(self, samples: Sequence[Sample], outputs: Sequence[Sequence[Array]]) -> None:
        """The next samples, with the device's outputs of each."""
        floats = [self._run.invoke() for _ in samples]
        self._task.add(samples, floats)
        for sample, right, got in zip(samples, floats, outputs, strict=True):
            self._samples += 1
            for place, noise in self._noises.items():
                if got[place].size == right[place].size:
                    real = real_values(got[place], self._case.graph.outputs[place])
                    noise.add(right[place], real)
            if ours := self._classifier:
                theirs = replace(ours, tensor=self._tensors[ours.output])
                self._decided(
                    sample, theirs.decide(right[ours.output]), ours.decide(got[ours.output])
                )

    def _decided(self, sample: Sample, by_float: int, by_device: int) -> None:
        self._float_right += by_float == sample.label
        self._device_right += by_device == sample.label
        self._changes += by_float != by_device
        if by_float != by_device and len(self._changed) < _MOST_LISTED:
            names = {-1: "no class", **dict(enumerate(self._case.classes))}
            one, other = (names.get(each, str(each)) for each in (by_float, by_device))
            label = None if sample.label is None else names[sample.label]
            self._changed.append(ChangedDecision(sample.name or "sample 0", one, other, label))

    def result(self) -> tuple[AgainstFloat, Sequence[str]]:
        """With what a reader should know about it."""
        losses, is_labelled = layer_losses(self._case), bool(self._case.classes)
        ratios = [noise.snr_db for noise in self._noises.values() if noise.snr_db is not None]
        regression, detection = self._task.result()
        found = AgainstFloat(
            self._original.name,
            self._samples,
            min(ratios, default=None),
            self._float_right / self._samples if is_labelled else None,
            (self._float_right - self._device_right) / self._samples if is_labelled else None,
            self._changes if self._classifier else None,
            tuple(self._changed),
            regression and replace(regression, points=()),
            detection,
            losses.worst_layer,
            losses.cause,
            losses.layers,
            losses.samples,
        )
        notes = [
            f"output {place} has no SNR against the float model, as {_why_no_snr(noise)}"
            for place, noise in self._noises.items()
            if noise.snr_db is None and (noise.noise or not ratios)
        ]
        return found, (*notes, *losses.notes)


def _why_no_snr(noise: NoiseSum) -> str:
    if not math.isfinite(noise.noise):
        return "one of the two gives values that are not finite"
    return "the float model gives only zeros" if noise.noise else "no compared value differs"
