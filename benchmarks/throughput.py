"""Small cases a second on qemu-m4: streamed, against relinking and booting an image for each.

python -m benchmarks.throughput [--cases N]

The relink loop is as lean as it can be: all code is compiled once, and no build system runs.
Both sides are judged by the same code, take turns, and must pass every case. They use the cache
as `run` does, so a second run is faster.
"""

import argparse
import itertools
import math
import random
import struct
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.small_cases import check_all, small_cases
from harness.backends.batching import BatchDriver
from harness.backends.device import DeviceInfo, Driver, Execution, Invocation, Job
from harness.backends.qemu.emulator import Qemu
from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import find_board
from harness.checks.check import Checker
from harness.checks.observe.oracle import Oracle
from harness.checks.options import CheckOptions
from harness.core import cache
from harness.core.errors import Refused, RigError
from harness.core.shipped import FIRMWARE
from harness.runs.queue import MOST_AT_ONCE
from harness.toolchain.tools import find_tools, run
from harness.wire.port import Port

_HERE = Path(__file__).resolve().with_name("relink")
_CHIP = "mps2-an386"
_SHARED = FIRMWARE / "ports" / "cortex-m"
_CORE = ("-mthumb", "-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16")


class RelinkDriver(BatchDriver):
    def __init__(self, info: DeviceInfo, folder: Path) -> None:
        super().__init__()
        self.info = replace(info, unit=None)
        self._folder = folder
        self._compiler = find_tools().gcc
        sources = [
            _HERE / "main.c",
            FIRMWARE / "ports" / _CHIP / "board.c",
            *(
                _SHARED / f"{name}.c"
                for name in ("fault", "mps", "stack_limit", "startup", "system", "vectors")
            ),
            *(FIRMWARE / "engines" / "builtin").rglob("*.c"),
            *(FIRMWARE / "kernels").rglob("*.c"),
        ]
        folders = (_SHARED, *(FIRMWARE / name for name in ("runner", "kernels", "engines/builtin")))
        includes = [f"-I{folder}" for folder in folders]
        self._gcc("-O2", "-r", "-nostdlib", *includes, *sources, "-lm", "-o", folder / "fixed.o")

    def _execute_batch(self, jobs: Sequence[Job]) -> Sequence[None]:
        return ()

    def _execute_alone(self, job: Job) -> Execution:
        folder = self._folder
        (sample,) = job.samples
        (folder / "model.bin").write_bytes(job.model)
        (folder / "inputs.bin").write_bytes(b"".join(values.tobytes() for values in sample))
        self._gcc(
            *(f"-Wa,-I{folder}", _HERE / "case.s", folder / "fixed.o", "-nostartfiles"),
            *(f"-L{_SHARED}", f"-T{FIRMWARE / 'ports' / _CHIP / 'memory.ld'}"),
            *("-o", folder / "case.elf"),
        )
        with closing(Qemu(_CHIP, folder / "relink.log", ["-kernel", folder / "case.elf"])) as qemu:
            qemu.gdb.resume()
            if _read(qemu.port, 1) != b"\0":
                raise Refused("the engine failed")
            outputs = []
            for tensor in job.graph.outputs:
                (rank,) = _read(qemu.port, 1)
                shape = struct.unpack(f"<{rank}i", _read(qemu.port, 4 * rank))
                data = _read(qemu.port, math.prod(shape) * np.dtype(tensor.dtype).itemsize)
                outputs.append(np.frombuffer(data, tensor.dtype).reshape(shape))
        return Execution((Invocation(tuple(outputs)),))

    def close(self) -> None:
        pass

    def _gcc(self, *arguments: str | Path) -> None:
        if (done := run(self._compiler, *_CORE, *arguments)).returncode:
            raise SystemExit(done.stdout)


def _read(port: Port, size: int) -> bytes:
    port.timeout, data = 30, b""
    while len(data) < size:
        if not (more := port.read(size - len(data))):
            raise RigError("the relinked image fell silent")
        data += more
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=640)
    count = parser.parse_args().cases
    rounds = itertools.chain.from_iterable(map(small_cases, itertools.count()))
    cases = list(itertools.islice((case for case in rounds if not case.must_refuse), count))
    random.Random(0).shuffle(cases)
    with cache.in_use(), ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        board, settings = find_board("qemu-m4"), RigSettings(folder)
        streamed = stack.enter_context(closing(start(board, settings)))
        oracle = stack.enter_context(closing(Oracle(settings)))
        drivers: dict[str, Driver] = {
            # It goes first, so that it finds nothing in the cache that the other has computed.
            "streamed": streamed,
            "relink and boot": RelinkDriver(streamed.info, folder),
        }
        judges = {
            name: Checker(driver, name, oracle, CheckOptions(twice=False))
            for name, driver in drivers.items()
        }
        seconds = dict.fromkeys(drivers, 0.0)
        for first in range(0, len(cases), MOST_AT_ONCE):
            for name, judge in judges.items():
                begun = time.perf_counter()
                turn = cases[first : first + MOST_AT_ONCE]
                for result in check_all(judge, turn):
                    if result.status != "passed":
                        raise SystemExit(f"{name}: {result.case} {result.status}: {result.detail}")
                seconds[name] += time.perf_counter() - begun
    print(f"{f'{len(cases)} cases':32} {'cases/s':>8} {'ratio':>6}")
    for name, spent in seconds.items():
        print(f"{name:32} {len(cases) / spent:8.1f} {seconds['relink and boot'] / spent:6.1f}")


if __name__ == "__main__":
    main()
