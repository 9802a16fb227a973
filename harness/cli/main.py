"""The entry point: it gathers the commands, and turns errors into messages and exit codes."""

import contextlib
import errno
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType
from typing import Annotated

import typer

from harness.backends.process import use_one_blas_thread
from harness.cli.options import Reporting
from harness.core.errors import HilError
from harness.core.safe_text import clean
from harness.core.signals import TERMINATING

_COMMANDS = (
    "run",
    "profile",
    "estimate",
    "fuzz",
    "compare",
    "build",
    "init",
    "export",
    "freeze",
    "flash",
    "restore",
    "boards",
    "doctor",
    "calibrate",
    "schema",
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tflm-hil {version('tflm-hil')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Check that TensorFlow Lite Micro on a board computes the right values, and at what cost."""


def application(commands: Sequence[str] = _COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="tflm-hil",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name in commands:
        kind = Reporting if name in ("run", "profile", "fuzz") else None
        command = importlib.import_module(f"harness.cli.{name}").command
        # Without `short_help`, the list of commands cuts each summary off at the line's end.
        app.command(name, cls=kind, short_help=(command.__doc__ or "").split("\n")[0])(command)
    return app


def _terminate(number: int, _: FrameType | None) -> None:
    """Unwind as Ctrl-C does, so that boards are released and results are written."""
    raise SystemExit(128 + number)


def _run() -> None:
    named = [word for word in sys.argv[1:2] if word in _COMMANDS]
    try:
        try:
            application(named or _COMMANDS)(prog_name="tflm-hil")
        finally:
            with contextlib.suppress(BrokenPipeError, AttributeError):  # It may be closed, or None.
                sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        # Python would try again to write what is buffered, as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        raise HilError(
            f"cannot write {error.filename or 'the output'}: {os.strerror(error.errno).lower()}",
            "Make room on that disk, or send the output elsewhere.",
        ) from None


def main() -> None:
    # Imports make many objects and no garbage, and the collector would walk them again and again.
    gc.set_threshold(200_000)
    # pydantic would search every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    use_one_blas_thread()
    for number in TERMINATING:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _terminate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _run()
    except HilError as error:
        with contextlib.suppress(OSError):
            print("error:", clean(str(error)).replace("\n", "\n  "), file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # which spares the walk at exit too
