"""Run many small cases in one exchange with a board."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from harness.backends.device import DeviceInfo, Driver, Execution, Job
from harness.cases.case import Case
from harness.cases.trace import sequences
from harness.checks.evidence import FIRST_SAMPLES
from harness.checks.preflight import missing_operators
from harness.core.errors import DeviceError, RigError

Outcome: TypeAlias = Execution | DeviceError | None
"""None for a job that has yet to run, alone."""
JobName: TypeAlias = Literal["first", "second", "reset"]
Outcomes: TypeAlias = Mapping[JobName, Outcome]
"""Of those jobs of a case that ran ahead of its check."""


@dataclass
class Batch:
    outcomes: dict[Case, Outcomes] = field(default_factory=dict)
    failure: str = ""
    """Why the exchange failed, until a case has crashed alone, or all have run."""


def suits_a_batch(case: Case, info: DeviceInfo) -> bool:
    """Not what may well crash or hang, which would cost the whole batch, or is never sent."""
    is_one_job = len(case.samples) <= FIRST_SAMPLES and len(sequences(case)) == 1
    is_simple = is_one_job and (len(case.graph.nodes) == 1 or not case.is_own)
    is_risky = case.known_reasons or (case.known_bugs and info.engine == "tflm")
    return is_simple and not is_risky and not missing_operators(case.graph, info)


def run_batch(driver: Driver, jobs: Mapping[Case, Mapping[JobName, Job]]) -> Batch:
    if len(jobs) < 2:
        return Batch()
    try:
        ran = iter(driver.execute_batch([job for each in jobs.values() for job in each.values()]))
    except RigError as error:
        return Batch({case: {} for case in jobs}, error.cause)
    return Batch({case: {name: next(ran) for name in each} for case, each in jobs.items()})
