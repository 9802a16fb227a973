"""The process in which Unicorn runs. The core runs only while the harness waits for it.

Requests and replies are pickles on standard input and output. An `EmulatorConfig` comes first.
"""

import os
import pickle
import sys
import traceback
from typing import Any, NoReturn

from harness.backends.unicorn.cpu import EmulatedCpu, Lockup
from harness.backends.unicorn.messages import LOCKED_UP


class _Server:
    def __init__(self) -> None:
        self.cpu = EmulatedCpu(_receive(), self._pause)

    def _pause(self, is_asleep: bool) -> None:
        """Answer the last `run`, and serve requests until the next."""
        cpu = self.cpu
        _send((bytes(cpu.devices.sent), bytes(cpu.records), is_asleep))
        cpu.devices.sent.clear()
        cpu.records.clear()
        while True:
            try:
                match _receive():
                    case "run", data, settings:
                        cpu.devices.received.extend(data)
                        cpu.hooks.settings.raw = settings
                        return
                    case "read", address, size:
                        _send(cpu.read(address, size))
                    case "write", address, data:
                        cpu.write(address, data)
                        _send(None)
                    case ("pc",):
                        _send(cpu.pc)
                    case ("first_trap",):
                        _send(cpu.first_trap)
            except LookupError as error:
                _send(error)


def _receive() -> Any:
    try:
        return pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        os._exit(0)  # The harness is gone, and no exception gets out of a hook.


def _send(reply: object) -> None:
    pickle.dump(reply, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _die(unraisable: Any) -> NoReturn:
    traceback.print_exception(unraisable.exc_value)
    os._exit(1)


if __name__ == "__main__":
    sys.unraisablehook = _die
    try:
        _Server().cpu.run()
    except Lockup as lockup:
        print(lockup, file=sys.stderr, flush=True)
        os._exit(LOCKED_UP)
