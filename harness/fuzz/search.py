"""Search one operator on one board for bugs, and shrink each to a small case."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import Any

from harness.backends.device import DeviceInfo
from harness.cases.case import Case
from harness.cases.vectors.operator import operator_case
from harness.checks.result import Result
from harness.core.errors import InputError, RigError
from harness.fuzz.chain import (
    chained,
    other_operators,
    repeated,
    runs_without_known_bugs,
    suits_a_graph,
)
from harness.fuzz.choice_sequence import ChoiceSequence, mutated, simpler
from harness.fuzz.draw import ELEMENTS, FEWEST_ELEMENTS, draw_keys, seeded_keys
from harness.fuzz.known_bugs import excusing_bugs
from harness.reference.generate.graphs import GRAPHS
from harness.reference.generate.stream import Stream
from harness.reference.spec import OpSpec

DATA_SEED = 0
"""The default seed of `run`, so that a finding replays without a flag. Its name varies its data."""


_NO_FAILURE = ("passed", "unsupported")
_TYPE_PROBES = 6
_SHRINK_RUNS = 300
_FOLLOWERS = (0, 0, 0, 0, 0, 0, 1, 2)
_INVOKES = (1, 1, 1, 1, 1, 1, 2, 3)
_GRAPHS = (*[None] * 6 * len(GRAPHS), *GRAPHS)
_RUNS_PER_CRASH = 10  # It costs a restart, and perhaps a deadline first.
_ENGINE_BYTES = 2048
_BYTES_PER_ELEMENT = 16  # Up to four tensors of four bytes each.

_Kind = tuple[str, ...]


@dataclass(frozen=True)
class Counterexample:
    """The smallest case of a group of failures that look alike."""

    case: Case
    name: str
    """The name from which the case's data was drawn."""
    keys: dict[str, Any]
    """The vector keys of the first operator."""
    result: Result
    is_vector: bool = True
    """The keys describe the whole case: no operator follows, and no invoke was added."""
    count: int = 1
    """How many of the examples fell into the group. It is 0 if only another case showed it."""

    @property
    def is_known(self) -> bool:
        return self.result.status == "known"

    @property
    def input_values(self) -> int:
        return sum(tensor.size for tensor in self.case.graph.inputs)

    @property
    def kind(self) -> _Kind:
        """A failure never shares a group with a known result, which could then stand for it."""
        result = self.result
        cause = result.faults or (str(self.keys.get("dtype")),)
        return cause if self.is_known else (*cause, result.status, str(result.symptom))


@dataclass
class SearchOutcome:
    op: str
    dtypes: tuple[str, ...] = ()
    """The types that the board has."""
    lacking: dict[str, str] = field(default_factory=dict)
    """The types that it lacks, or the operator itself, each with the reason."""
    ran: int = 0
    passed: int = 0
    unsupported: int = 0
    findings: dict[_Kind, Counterexample] = field(default_factory=dict)
    fail_alone: set[str] = field(default_factory=set)
    """Other operators that failed beside this one, and then by themselves too."""


def element_budget(info: DeviceInfo) -> int:
    if info.memory_bytes is None:
        return ELEMENTS
    fitting = (info.memory_bytes - _ENGINE_BYTES) // _BYTES_PER_ELEMENT
    return max(FEWEST_ELEMENTS, min(ELEMENTS, fitting))


@dataclass(frozen=True)
class _Trial:
    """A case as drawn. It is built only if it is to run."""

    name: str
    keys: dict[str, Any]
    followers: int = 0
    invokes: int = 1
    graph: str | None = None
    choices: tuple[int, ...] = ()
    """The choices from which it was drawn."""

    @property
    def label(self) -> str:
        return f"{self.followers} {self.invokes} {self.graph} {self.keys}"

    @property
    def order(self) -> tuple[object, ...]:
        """A key that sorts the simplest trial first."""
        size = math.prod(self.keys["shape"])
        return self.followers, bool(self.graph), self.invokes, size, len(self.choices), self.choices


class Search:
    """`outcome` holds what was found, even when `run` is interrupted or the rig fails."""

    def __init__(
        self,
        spec: OpSpec,
        info: DeviceInfo,
        check: Callable[[Case], Result],
        on_example: Callable[[], object] = lambda: None,
        reached: Callable[[], int] = lambda: 0,
    ) -> None:
        """`reached` grows when the board runs code that it has not run before."""
        self.outcome = SearchOutcome(spec.name)
        self._check_case = check
        self._info = info
        self._spec = spec
        self._on_example = on_example
        self._reached = reached

    def run(self, examples: int, seed: int) -> SearchOutcome:
        """Check so many examples. Those that the board turns out to lack do not count."""
        outcome = self.outcome
        if self._info.operators is not None and outcome.op not in self._info.operators:
            outcome.lacking[outcome.op] = "this firmware lacks the operator"
            return outcome
        if not self._spec.dtypes:
            outcome.lacking[outcome.op] = (
                "its reference gives no result for one input of a usual type; give the keys that "
                "it needs, as in register_reference(name, function, count=2)"
            )
        probes: dict[str, Counterexample] = {}
        try:
            for dtype in self._spec.dtypes:
                probes[dtype] = self._probe(dtype)
                if probes[dtype].result.status == "unsupported":
                    outcome.lacking[dtype] = probes[dtype].result.detail.partition("\n")[0]
                else:
                    outcome.dtypes += (dtype,)
            self._run_examples(examples, seed)
        finally:
            for probe in probes.values():
                if probe.result.status in ("failed", "crashed"):
                    self._keep_if_new(probe)
        return outcome

    def _run_examples(self, examples: int, seed: int) -> None:
        outcome = self.outcome
        corpus: list[tuple[int, ...]] = []
        for number in count():
            if not outcome.dtypes or outcome.ran >= examples or number > 5 * examples + 20:
                break
            name = f"fuzz-{seed}-{number}"
            stream = Stream(f"{outcome.op}/{name}", seed)
            # Every other example is a near neighbour of one that reached new code.
            given = mutated(stream.pick(corpus), stream) if corpus and number % 2 else ()
            if trial := self._draw(name, ChoiceSequence(given, stream)):
                before = self._reached()
                # The code that followers reach is for their own searches.
                is_alone = not (trial.followers or trial.graph)
                if self._explore(trial) and is_alone and self._reached() > before:
                    corpus.append(trial.choices)

    def _draw(self, name: str, chooser: ChoiceSequence) -> _Trial | None:
        followers, invokes = chooser.pick(_FOLLOWERS), chooser.pick(_INVOKES)
        graph = None if followers else chooser.pick(_GRAPHS)
        # A graph has about four times the tensors.
        budget = element_budget(self._info) // (4 if graph else 1)
        keys = draw_keys(self._spec, chooser, self.outcome.dtypes, max(budget, FEWEST_ELEMENTS))
        if keys is None:
            return None
        return _Trial(name, keys, followers, invokes, graph, tuple(chooser.made))

    def _case(self, name: str, keys: dict[str, Any]) -> Case:
        return operator_case(self._spec, name, keys | {"flat_output": True}, DATA_SEED)

    def _vector(self, trial: _Trial) -> tuple[Case, dict[str, Any]]:
        """The case and its keys. It is put into the trial's graph if it suits one."""
        alone = self._case(trial.name, trial.keys)
        if trial.graph and suits_a_graph(alone, self._info):
            keys = trial.keys | {"graph": trial.graph}
            with suppress(InputError):
                if runs_without_known_bugs(case := self._case(trial.name, keys), self._info):
                    return case, keys
        return alone, trial.keys

    def _result(self, case: Case) -> Result:
        bugs = excusing_bugs(case, self._info)
        result = self._check_case(replace(case, known_bugs=bugs, flat_output=True))
        if result.status == "error":
            raise RigError(result.detail)
        return result

    def _check(self, trial: _Trial) -> Counterexample:
        vector, keys = self._vector(trial)
        chain = chained(vector, trial.followers, self._info, element_budget(self._info))
        result = self._result(case := repeated(chain, trial.invokes))
        if result.status not in _NO_FAILURE and (chain is not vector or "graph" in keys):
            for other in other_operators(case, self._spec.name):
                if self._result(other).status not in _NO_FAILURE:
                    self.outcome.fail_alone.update(other.graph.op_names)
                    return self._check(replace(trial, followers=0, graph=None))
        return Counterexample(case, trial.name, keys, result, is_vector=case is vector)

    def _probe(self, dtype: str) -> Counterexample:
        """A board does not list its types, so try a few small cases until it takes one."""
        for keys in islice(seeded_keys(self._spec, dtype, FEWEST_ELEMENTS, 0), _TYPE_PROBES):
            found = self._check(_Trial("trial", keys))
            if found.result.status != "unsupported":
                break
        return found

    def _explore(self, trial: _Trial) -> bool:
        """Run one example and record its result. Return whether it passed."""
        found, outcome = self._check(trial), self.outcome
        if found.result.status == "unsupported":
            outcome.unsupported += 1
            return False
        outcome.ran += 1
        self._on_example()
        if found.result.status == "passed":
            outcome.passed += 1
            return True
        best = outcome.findings.get(found.kind)
        found = replace(found, count=best.count + 1 if best else 1)
        if best and _size(best.case) <= _size(found.case):
            outcome.findings[found.kind] = replace(best, count=found.count)
        else:
            outcome.findings[found.kind] = found
            if not found.is_known:  # A known bug has its smallest case among the vectors.
                self._shrink(trial, found)
        return False

    def _shrink(self, best: _Trial, first: Counterexample) -> None:
        """Take simpler choices for as long as they give a case that fails alike."""
        runs, seen, candidates = 0, {best.label}, simpler(best.choices)
        while runs < _SHRINK_RUNS and (choices := next(candidates, None)) is not None:
            trial = self._draw(best.name, ChoiceSequence(choices))
            if trial is None or trial.order >= best.order or trial.label in seen:
                continue
            seen.add(trial.label)
            found = self._check(trial)
            runs += _RUNS_PER_CRASH if found.result.status == "crashed" else 1
            if found.result.status in _NO_FAILURE:
                continue
            if found.kind == first.kind:
                best, candidates = trial, simpler(trial.choices)
                if _size(found.case) <= _size(self.outcome.findings[first.kind].case):
                    self.outcome.findings[first.kind] = replace(found, count=first.count)
            else:
                self._keep_if_new(found)

    def _keep_if_new(self, found: Counterexample) -> None:
        """Keep a failure that was met while probing or shrinking, under a name of its own."""
        name = f"{found.case.name}-{len(self.outcome.findings)}"
        case, result = replace(found.case, name=name), replace(found.result, case=name)
        self.outcome.findings.setdefault(
            found.kind, replace(found, case=case, result=result, count=0)
        )


def _size(case: Case) -> tuple[int, ...]:
    graph = case.graph
    sizes = (sum(tensor.size for tensor in each) for each in (graph.inputs, graph.main.tensors))
    return len(graph.nodes), len(case.samples), *sizes
