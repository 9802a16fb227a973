"""Find out how an expected file was made, when the device is right and the file says otherwise.

Each guess is tried, and named only if it gives the file's values.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from harness.backends.device import Driver
from harness.backends.litert import desktop
from harness.cases.case import Case
from harness.cases.classifier import real_values
from harness.cases.logs.search import CLOSE_STEPS, LogSearch
from harness.cases.roles import role_of
from harness.cases.samples import BATCH, DataSet
from harness.checks.compare.outputs import differences
from harness.checks.diagnose.litert import first_difference, run_litert
from harness.checks.evidence import Expectation, ExpectedTensors, outputs_of
from harness.checks.finding import Mismatch
from harness.checks.observe.jobs import run_samples
from harness.core.errors import DeviceError, HilError
from harness.core.shell import command_line
from harness.costs.predict import Predictor
from harness.costs.table import table_for
from harness.model.graph import Array

_CLOSE = 0.1
"""Of a tensor's length as a vector. Outputs in the wrong order may have a desktop's error too."""
_CORES = ("cortex-m4", "cortex-m55")
_MOST_INPUTS_TO_ORDER = 4


class ExpectedFile:
    def __init__(self, driver: Driver, case: Case, wrong: Mismatch, largest_error: float) -> None:
        """`largest_error` is that of the whole case."""
        self._driver = driver
        self._case = case
        self._wrong = wrong
        self._seen = wrong.evidence
        self._largest_error = largest_error

    def explain(self) -> str:
        """The verdict is settled already, so trouble here only shortens the explanation."""
        guesses: tuple[Callable[[], str], ...]
        guesses = (self._output_order, self._state, self._input_order, self._mistake)
        guesses += (self._litert, self._float_model, self._varies, self._constant)
        try:
            return next(filter(None, (guess() for guess in guesses)), "") or self._unknown()
        except HilError as error:
            return f"how the expected file was made could not be found out: {error.cause}"

    def _mistake(self) -> str:
        case = self._case
        if not case.log:
            return ""
        # What an invoke leaves in an input depends on the scratch memory of the kernels.
        predictor = Predictor(case.graph, len(case.model))
        plans = [predictor.offsets(table) for table in (None, *map(table_for, _CORES))]
        return LogSearch(case, self._seen.arithmetic, plans).mistake()

    def _float_model(self) -> str:
        case, steps = self._case, self._largest_error
        if not case.log or steps > CLOSE_STEPS:
            return ""
        if not LogSearch(case, self._seen.arithmetic).is_of_float_model():
            return ""
        return (
            "the expected file has values between the steps, as the float model gives, and the "
            f"board is {'one step' if steps == 1 else f'{steps:g} steps'} from them at most\n"
            f"That is the cost of quantizing: allow it with --atol {steps:g}."
        )

    def _constant(self) -> str:
        def varies(samples: Iterable[Sequence[Array]]) -> bool:
            return len({b"".join(map(np.ndarray.tobytes, each)) for each in samples}) > 1

        given = (sample.outputs for sample in self._seen.expected.samples)
        if varies(given) or not varies(outputs_of(self._seen.first)):
            return ""
        return (
            "the expected file has the same outputs for inputs that the model tells apart\n"
            "See that the firmware writes each input before Invoke(), by its scale and zero point."
        )

    def _varies(self) -> str:
        """No cause is shown, but no version of this model can have given the file."""
        seen: dict[bytes, bytes] = {}
        for sample in () if self._case.graph.is_stateful else self._seen.case.samples:
            fed, given = (
                b"".join(map(np.ndarray.tobytes, each or ()))
                for each in (sample.inputs, sample.expected)
            )
            if seen.setdefault(fed, given) != given and not self._case.feedback:
                return (
                    "the expected file has different outputs for the same inputs, which a model "
                    "without state cannot give\n"
                    "See that the firmware writes every input before each Invoke(), which "
                    "overwrites them."
                )
        return ""

    def _is_the_files(self, case: Case, outputs: Sequence[Sequence[Array]]) -> bool:
        wanted = tuple(ExpectedTensors(sample.expected or (), {}) for sample in case.samples)
        return not differences(case, self._seen.tolerance, Expectation("file", wanted), outputs)

    def _device_gives_it(self, case: Case) -> bool:
        return self._is_the_files(case, outputs_of(run_samples(self._driver, case, timed=False)))

    def _output_order(self) -> str:
        graph, places = self._case.graph, range(len(self._case.graph.outputs))
        given = list(zip(*(each.outputs for each in self._seen.expected.samples), strict=True))
        got = list(zip(*outputs_of(self._seen.first), strict=True))

        def distance(file: int, output: int) -> float:
            if [a.size for a in given[file]] != [b.size for b in got[output]]:
                return math.inf
            a, b = (
                np.concatenate([x.ravel() for x in each]) for each in (given[file], got[output])
            )
            # The file's numbers may have been stored values, or real ones for the wrong tensor.
            real = real_values(a, graph.outputs[file]), real_values(b, graph.outputs[output])
            stored = (real_values(each, graph.outputs[output]) for each in (a, b))
            return min(_relative_distance(*real), _relative_distance(*stored))

        order = [min(places, key=lambda o: (distance(file, o), o != file)) for file in places]
        if order == list(places) or sorted(order) != list(places):
            return ""
        if any(distance(file, output) > _CLOSE for file, output in enumerate(order)):
            return ""
        names = self._sources("output")
        moved = (
            f"{names[file]} holds {role_of(graph, 'output', output)}"
            for file, output in enumerate(order)
            if file != output
        )
        advice = self._give("output", [order.index(output) for output in places])
        reads = " ".join(f"out{file} = interpreter->output({o});" for file, o in enumerate(order))
        return (
            f"the expected outputs are in another order: {', '.join(moved)}\n"
            f"In firmware, that order is: {reads}\n{advice}"
        )

    def _sources(self, kind: str) -> list[str]:
        samples = self._case.samples
        if isinstance(samples, DataSet):
            columns = samples.inputs if kind == "input" else samples.expected
            return [each.source or f"given {kind} {place}" for place, each in enumerate(columns)]
        count = len(self._case.graph.inputs if kind == "input" else self._case.graph.outputs)
        return [f"given {kind} {place}" for place in range(count)]

    def _give(self, kind: str, order: Sequence[int]) -> str:
        flag, names = "--input" if kind == "input" else "--expect", self._sources(kind)
        words = " ".join(command_line([flag, names[place]]) for place in order)
        return f"The converter need not keep the order of Keras. Give {words}"

    def _input_order(self) -> str:
        case, inputs = self._seen.case, self._case.graph.inputs
        if len(inputs) > _MOST_INPUTS_TO_ORDER:
            return ""
        for order in itertools.islice(itertools.permutations(range(len(inputs))), 1, None):
            if all(str(inputs[i]) == str(tensor) for i, tensor in zip(order, inputs, strict=True)):
                samples = [
                    replace(s, inputs=tuple(s.inputs[i] for i in order)) for s in case.samples
                ]
                if self._device_gives_it(replace(case, samples=samples)):
                    writes = (f"in{n} = interpreter->input({o});" for o, n in enumerate(order))
                    return (
                        "the inputs are in another order\n"
                        f"In firmware, that order is: {' '.join(writes)}\n"
                        + self._give("input", order)
                    )
        return ""

    def _other_state(self) -> Case | None:
        """The first samples with the other choice of state, if they are enough to tell."""
        if not self._case.graph.is_stateful:
            return None
        first_wrong = self._wrong.differences[0].sample if self._case.keep_state else 0
        first = replace(self._case, samples=tuple(self._case.samples[: first_wrong + BATCH]))
        return (
            None
            if self._device_gives_it(first)
            else replace(first, keep_state=not first.keep_state)
        )

    def _state(self) -> str:
        other = self._other_state()
        return self._about_state() if other and self._device_gives_it(other) else ""

    def _about_state(self) -> str:
        if self._case.keep_state:
            return (
                "the expected file was made with the model's state reset for each sample\n"
                "Leave out --sequence if that is meant. To keep the state, firmware must call "
                "AllocateTensors() once, and never interpreter->Reset() between samples."
            )
        return (
            "the expected file was made with the model's state kept from each sample to the next\n"
            "Add --sequence if that is meant. Otherwise, before each sample: interpreter->Reset();"
        )

    def _litert_cases(self) -> Iterator[tuple[Case, Callable[[], str]]]:
        yield self._seen.case, self._about_tolerance
        if other := self._other_state():
            yield other, lambda: f"{self._about_state()}\nThen a small --atol may still be needed."

    def _litert(self) -> str:
        for case, advice in self._litert_cases() if desktop.is_installed() else ():
            if kinds := [kind for kind in desktop.KERNELS if self._litert_gives_it(case, kind)]:
                named = " and ".join(kinds).replace("default", "default (XNNPACK)")
                return (
                    f"the expected file is desktop LiteRT's: its {named} kernels give these "
                    f"values, and round differently from TFLM\n"
                    f"{first_difference(self._driver, case, kinds[-1])}{advice()}"
                )
        return ""

    def _litert_gives_it(self, case: Case, kernels: desktop.Kernels) -> bool:
        try:
            return self._is_the_files(case, run_litert(case, kernels, case.graph.main.outputs))
        except DeviceError:
            return False

    def _about_tolerance(self) -> str:
        advice = "Leave out --expect to compare with TFLM's own arithmetic"
        if math.isfinite(error := self._largest_error) and error:
            digit = 1 if error.is_integer() else 10 ** (math.floor(math.log10(error)) - 1)
            advice += (
                f", or allow the difference with --atol {math.ceil(error / digit) * digit:.10g}"
            )
        return f"{advice}. --against litert shows every layer."

    def _unknown(self) -> str:
        if not desktop.is_installed():
            return (
                "no usual mistake of an application was shown to give the expected file\n"
                f"It may be LiteRT's, which is not here to ask. {desktop.INSTALL}"
            )
        return (
            "neither desktop LiteRT nor a usual mistake of an application was shown to give the "
            "expected file\n"
            "It may be from the model before quantization, another version, or other inputs."
        )


def _relative_distance(one: Array, other: Array) -> float:
    with np.errstate(all="ignore"):
        distance = np.linalg.norm(one - other) / (np.linalg.norm(other) or 1)
    return float(distance) if np.isfinite(distance) else math.inf
