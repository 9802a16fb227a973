"""How well a model does its task, and how it compares with the float model and LiteRT, in words."""

from collections.abc import Iterator

from harness.checks.dataset.accuracy import percentage, share
from harness.checks.result import Result
from harness.checks.result_parts import Accuracy, DesktopRun
from harness.quality.against import AgainstFloat
from harness.quality.detection import Detection
from harness.quality.regression import RegressionErrors

_MOST_CONFUSIONS = 5
_MOST_CLASSES = 12
_MOST_CHANGED = 3


def quality_lines(result: Result) -> Iterator[str]:
    if result.accuracy:
        yield from _accuracy_lines(result.accuracy, expected_name(result))
    if result.regression:
        yield f"regression: {_errors(result.regression)}"
    if found := result.detection:
        over = _duration(found.hours)
        yield f"detection at {found.threshold:g}, over {over}: {_detections(found)}"
    if result.against:
        yield from against_lines(result.against)
    yield from map(litert_line, result.litert)


def expected_name(result: Result) -> str:
    """Whose the expected values are. Nobody may take them for the float model's."""
    return "your expected outputs" if result.expected_from == "file" else "this model's reference"


def _accuracy_lines(accuracy: Accuracy, expected: str) -> Iterator[str]:
    samples, names = accuracy.samples, dict(enumerate(accuracy.classes))
    other = f"the same decisions as {expected}"
    if differing := samples - round(accuracy.agreement * samples):
        other = f"{share(accuracy.expected, samples)} by {expected}, which differs on {differing:,}"
    yield f"accuracy: {share(accuracy.device, samples)} on the device; {other}"
    ranked = sorted(accuracy.by_class.items(), key=lambda item: item[1][0] / item[1][1])
    shown = [f"{names[label]}: {percentage(*counts)}" for label, counts in ranked[:_MOST_CLASSES]]
    yield f"  recall, worst first: {_listed(shown, len(ranked))}"
    errors = sorted((c for c in accuracy.confusion if c[0] != c[1]), key=lambda c: -c[2])
    shown = [
        f"{names.get(label, label)} as {names.get(chosen, 'no class')} ({count:,})"
        for label, chosen, count in errors[:_MOST_CONFUSIONS]
    ]
    if shown:
        yield f"  mistaken: {_listed(shown, len(errors))}"


def _listed(shown: list[str], count: int) -> str:
    return ", ".join(shown) + ", and others" * (count > len(shown))


def _errors(errors: RegressionErrors) -> str:
    if errors.mae is None:
        return "an output is no finite number"
    return (
        f"mean absolute error {errors.mae:.4g}, root-mean-square {errors.rmse:.4g}, "
        f"largest {errors.max:.4g}"
    )


def _duration(hours: float) -> str:
    return f"{hours:.3g} h" if hours >= 1 else f"{hours * 60:.3g} min"


def _detections(found: Detection) -> str:
    rate = found.false_accepts_per_hour
    return (
        f"missed {found.missed:,} of {found.events:,} events; false accepts "
        f"{found.false_accepts:,}, or {rate:{',.0f' if rate >= 1000 else '.4g'}} per hour"
    )


def against_lines(against: AgainstFloat) -> Iterator[str]:
    facts = []
    if against.accuracy is not None and (drop := against.accuracy_drop) is not None:
        change = f"{'loses' if drop > 0 else 'gains'} {abs(drop) * 100:.3g} points"
        facts.append(
            f"accuracy {share(against.accuracy, against.samples)}, "
            f"so the device {change if drop else 'loses nothing'}"
        )
    facts += [_errors(against.regression)] if against.regression else []
    facts += [_detections(against.detection)] if against.detection else []
    if against.snr_db is not None:
        facts.append(f"the device's output has an SNR of {against.snr_db:.1f} dB against it")
    yield f"the float model, {against.model}: {'; '.join(facts) or 'no SNR'}"
    if (count := against.changed_decisions) is not None:
        shown = [
            f"{each.sample} from {each.float_class} to {each.device_class}"
            for each in against.changed[:_MOST_CHANGED]
        ]
        some = f": {_listed(shown, count)}" if count else ""
        yield f"  {count:,} of {against.samples:,} decisions changed{some}"
    if against.worst:
        yield f"  {against.worst}"


def litert_line(run: DesktopRun) -> str:
    samples = f" ({run.samples} samples)" if run.samples > 1 else ""
    return f"LiteRT with its {run.kernels} kernels {run.summary}{samples}"
