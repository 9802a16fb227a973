"""Run many small cases in one exchange with a board."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from harness.backends.device import DeviceInfo, Driver, Execution, Job
from harness.cases.case import Case
from harness.checks.evidence import FIRST_SAMPLES
from harness.checks.observe.jobs import joined
from harness.checks.preflight import missing_operators
from harness.core.errors import DeviceError, RigError

Outcome: TypeAlias = Execution | DeviceError | None
"""None for a job that has yet to run, alone."""
JobName: TypeAlias = Literal["first", "second", "reset", "control"]
Outcomes: TypeAlias = Mapping[JobName, Outcome]
"""Of those jobs of a case that ran ahead of its check."""


@dataclass
class Batch:
    outcomes: dict[Case, Outcomes] = field(default_factory=dict)
    failure: RigError | None = None
    """Why the exchange failed, until a case has gone wrong alone, or all have run."""


def suits_a_batch(case: Case, info: DeviceInfo) -> bool:
    """Not what may well crash or hang, which would cost the whole batch, or is never sent."""
    is_network = bool(case.data_digest) and len(case.graph.nodes) > 1
    is_simple = len(case.samples) <= FIRST_SAMPLES and not is_network
    is_risky = case.known_reasons or (case.known_bugs and info.engine == "tflm")
    return is_simple and not is_risky and not missing_operators(case.graph, info)


def run_batch(driver: Driver, jobs: Mapping[Case, Mapping[JobName, Sequence[Job]]]) -> Batch:
    """A name has a job for each loading of the model."""
    if len(jobs) < 2:
        return Batch()
    every = [job for named in jobs.values() for each in named.values() for job in each]
    try:
        ran = iter(driver.execute_batch(every))
    except RigError as error:
        return Batch({case: {} for case in jobs}, error)

    def outcome_of(each: Sequence[Job]) -> Outcome:
        outcomes = [next(ran) for _ in each]
        executions = [outcome for outcome in outcomes if isinstance(outcome, Execution)]
        if len(executions) == len(outcomes):
            return joined(executions)
        return next(outcome for outcome in outcomes if not isinstance(outcome, Execution))

    return Batch(
        {case: {n: outcome_of(j) for n, j in named.items()} for case, named in jobs.items()}
    )
