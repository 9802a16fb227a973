"""Run a board's `flash_command` or `reset_command`."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from harness.backends.process import Child, describe_exit, spawn, stop, wait_for
from harness.backends.serial.find import Address
from harness.boards.command import ToolCommand
from harness.core.errors import InputError, RigError

_SHOWN_BYTES = 600


class ToolRunner:
    """Keeps all output in `log`."""

    def __init__(self, log: Path, firmware: Path | None, place: str | None = None) -> None:
        self._log = log
        self._firmware = firmware
        self._place = place
        self._child: Child | None = None

    def run(self, key: str, command: ToolCommand, port: Address | None) -> None:
        values = {
            "firmware": str(self._firmware.absolute()) if self._firmware else None,
            "port": _from_anywhere(port.name) if port else None,
            "place": self._place,
        }
        words = [_filled(key, word, values) for word in command.arguments]
        try:
            self._log.parent.mkdir(parents=True, exist_ok=True)
            with self._log.open("ab", buffering=0) as log:
                log.write(f"{key}: {shlex.join(words)}\n".encode(errors="replace"))
                start = log.tell()
                child = self._child = spawn(
                    _runnable(words, command.folder), cwd=command.folder, stdout=log, stderr=log
                )
        except (OSError, ValueError) as error:
            raise RigError(
                f"cannot run the {key} {words[0]} in {command.folder}: {error}",
                "Put it on PATH or give its path, with each argument as an item of its own.",
            ) from error
        hint = f"Its output is in {self._log}."
        try:
            code = wait_for(child, command.timeout)
        finally:
            stop(child)
        if code == 0:
            return
        if code is None:
            trouble = f"did not end within {command.timeout:g} s"
            hint += f" For more time, write `{key}: {{arguments: [...], timeout: 600}}`."
        else:
            trouble = describe_exit(code)
        raise RigError(
            f"the {key} {words[0]} {trouble}\n{self._end_of_output(start)}".strip(), hint
        )

    def stop(self) -> None:
        if self._child:
            stop(self._child)

    def _end_of_output(self, start: int) -> str:
        with self._log.open("rb") as log:
            log.seek(max(start, log.seek(0, os.SEEK_END) - _SHOWN_BYTES))
            return log.read().decode(errors="replace")


def _runnable(words: list[str], folder: Path) -> list[str]:
    """Windows finds only an .exe by name, not from the child's folder, and starts no script."""
    if sys.platform != "win32":
        return words
    name = Path(words[0])
    folders = [folder] if name.name != words[0] else [*map(Path, os.get_exec_path()), folder]
    suffixes = ["", ".exe", ".bat", ".cmd"] if name.suffix else [".exe", ".bat", ".cmd"]
    files = (Path(f"{each / name}{suffix}") for each in folders for suffix in suffixes)
    program = str(next(filter(Path.is_file, files), words[0]))
    # ESP-IDF's idf.py needs the Python that its own set-up has put on PATH.
    python = [shutil.which("python") or sys.executable] * program.lower().endswith(".py")
    return [*python, program, *words[1:]]


def _from_anywhere(device: str) -> str:
    """The command has a working folder of its own. A name such as COM3 is no path."""
    return str(Path(device).absolute()) if Path(device).is_symlink() else device


def _filled(key: str, word: str, values: Mapping[str, str | None]) -> str:
    for name, value in values.items():
        if value is None and f"{{{name}}}" in word:
            raise InputError(
                f"the {key} needs {{{name}}}, and the board has none",
                f"Give it `{'labgrid' if name == 'place' else name}`.",
            )
        word = word.replace(f"{{{name}}}", value or "")
    return word
