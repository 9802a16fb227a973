"""End a run: save its baseline, decide its verdict, and write its reports."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.core.errors import HilError
from harness.reports import group_folders
from harness.reports.record import Run
from harness.runs import earlier
from harness.runs.baseline import save_baseline
from harness.runs.context import RunContext
from harness.runs.verdict import PytestOutcome, decide


@dataclass(frozen=True)
class Ending:
    run: Run
    written: Sequence[str]
    """What was written where."""
    errors: Sequence[HilError]
    """What could not be."""


def finish(
    found: Run,
    context: RunContext,
    error: BaseException | None = None,
    tests: PytestOutcome | None = None,
) -> Ending:
    """`error` is what ended the run early.

    A file that cannot be written changes the verdict, so the reports come last.
    """
    options, lines, errors = context.options, [], []
    if options.coverage_file and context.settings.coverage:
        try:
            gaps = context.settings.coverage.write(options.coverage_file)
            found = replace(found, warnings=(*found.warnings, *gaps))
            lines.append(f"coverage is in {options.coverage_file}")
        except HilError as failure:
            errors.append(failure)
    if options.save_baseline and found.results:
        try:
            entered, failures = save_baseline(options.save_baseline, found, options.accept_failures)
            results = "1 result was" if entered == 1 else f"{entered:,} results were"
            accepted = f", {failures:,} as accepted failures" if failures else ""
            lines.append(f"{results} entered in {options.save_baseline}{accepted}")
        except HilError as failure:
            errors.append(failure)

    def verdict() -> Run:
        first = error or next(iter(errors), None)
        is_fatal = options.fail_on_warning is not False
        return decide(found, owed=context.owed, fail_on_warning=is_fatal, error=first, tests=tests)

    run = verdict()
    if options.out is None:
        return Ending(run, lines, errors)
    from harness.reports.files import REPORTS, write_report

    try:
        if error is None:
            earlier.drop_cases(options.out, context.earlier_cases)
        group_folders.write(run, options.out)
        for name in REPORTS:
            write_report(run, options.out / name)
    except HilError as failure:
        errors.append(failure)
        run = verdict()
        for name in REPORTS:
            with contextlib.suppress(HilError):
                write_report(run, options.out / name)
        return Ending(run, lines, errors)
    return Ending(run, [f"reports are in {options.out}", *lines], errors)
