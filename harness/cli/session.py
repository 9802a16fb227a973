"""Run cases with progress bars, and report however that ends."""

import contextlib
import gc
import importlib
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.core import cache
from harness.core.errors import HilError
from harness.core.signals import TERMINATING
from harness.runs.baseline import baseline_for
from harness.runs.context import RunContext
from harness.runs.finish import Ending, finish
from harness.runs.options import RunOptions
from harness.runs.selection import select
from harness.runs.sources import find_cases, load_references
from harness.runs.suite import Suite


def run(paths: Sequence[Path], options: RunOptions) -> int:
    """Returns the exit code."""
    load_references(options.references)
    # No digest covers what a user's Python does.
    with contextlib.nullcontext() if options.references else cache.in_use():
        return _run(paths, options)


def _run(paths: Sequence[Path], options: RunOptions) -> int:
    selection = select(options)
    sources = find_cases(paths or selection.vectors, options)
    baseline = baseline_for(options.baseline, selection, options.save_baseline)
    with contextlib.closing(RunContext.open(options, baseline, selection)) as context:
        suite = Suite(selection, paths, sources, context)
        try:
            if sys.stderr and sys.stderr.isatty():
                from harness.cli.progress import Bars

                with Bars([board.name for board in selection.boards], len(sources)) as bars:
                    suite.run(bars.on_result, bars.on_samples, _import_the_rest)
            else:
                suite.run(meanwhile=_import_the_rest)
        finally:
            with _undisturbed():
                # Files come first, since the terminal may be gone.
                ending = finish(suite.outcome(), context, sys.exception())
                # On a closed pipe, as after `| head`, rich exits with 1, whatever the verdict.
                with contextlib.suppress(SystemExit):
                    _show(ending, context)
    return ending.run.exit_code


def _import_the_rest() -> None:
    """For most of a short run, we would otherwise wait for an import or for an emulator's start."""
    for name in ("checks.check", "reports.terminal"):
        importlib.import_module(f"harness.{name}")
    gc.freeze()  # Modules and cases last as long as the run, so the collector need not walk them.


@contextlib.contextmanager
def _undisturbed() -> Iterator[None]:
    """A second Ctrl-C must not cost the results that the first one saves."""
    before = {n: signal.signal(n, signal.SIG_IGN) for n in (signal.SIGINT, *TERMINATING)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _show(ending: Ending, context: RunContext) -> None:
    from rich.console import Console

    from harness.reports.terminal import open_console, say, show_run

    console, verbose, run = open_console(), context.options.verbose, ending.run
    if run.results or sys.exception() is None:
        has_error = isinstance(sys.exception(), HilError) or bool(ending.errors)
        show_run(console, run, verbose, has_error)
    elif isinstance(sys.exception(), KeyboardInterrupt | SystemExit):
        say(console, "PARTIAL RUN: it was stopped before any case had ended", "bold red")
    for line in ending.written:
        say(console, line)
    for error in ending.errors:
        say(Console(stderr=True), f"error: {error}")
    if verbose:
        say(console, f"logs and wire traces are in {context.settings.log_dir}")
