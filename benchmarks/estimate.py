"""Price any Cortex-M program, to hold the estimates against a measurement of silicon.

python -m benchmarks.estimate app.elf --timing stm32l4r5 --between start_timer stop_timer
python -m benchmarks.estimate app.bin --base 0x08000000 --timing stm32l4r5 --trace runs.csv
"""

import argparse
import contextlib
import csv
import sys
import tempfile
import time
from pathlib import Path

from harness.backends.qemu import emulator, plugin
from harness.backends.qemu.recorder import QemuRecorder
from harness.core.errors import HilError, InputError
from harness.timing.pricing import Pricer
from harness.timing.program import ElfProgram, Program, read_program
from harness.timing.target import TimingTarget, timing_target
from harness.timing.trace import PACKED_ROW, Row, TraceRow

_SECONDS = 300


def read_trace(path: Path) -> list[Row]:
    """CSV whose header names fields of `TraceRow`. Numbers may be hexadecimal."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        try:
            rows = csv.DictReader(file, skipinitialspace=True)
            return [TraceRow(**{key: int(text, 0) for key, text in row.items()}) for row in rows]
        except (TypeError, ValueError) as error:
            hint = f"Give CSV with the columns {', '.join(TraceRow._fields)}; four are needed."
            raise InputError(f"{path}:{rows.line_num}: {error}", hint) from None


def record(
    program: ElfProgram, target: TimingTarget, machine: str, between: list[str]
) -> list[Row]:
    """What runs on QEMU from the entry of one function to that of another."""
    functions = [program.find(name) for name in between]
    if not all(functions):
        raise InputError(f"{program.path} lacks one of the functions {' and '.join(between)}")
    marks = [function.start for function in functions if function]
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        recorder = QemuRecorder(marks, target.flash, program.flash)
        stack.callback(recorder.close)
        loading = recorder.arguments(plugin.api_versions(emulator.version())[0])
        qemu = emulator.Qemu(
            machine,
            Path(folder, "log"),
            ["-kernel", program.path, *loading],
            files=recorder.files,
            environment=recorder.environment,
        )
        stack.callback(qemu.close)
        qemu.gdb.resume()
        deadline, has_begun = time.monotonic() + _SECONDS, False
        while time.monotonic() < deadline:
            failure = qemu.failure(wait=0.1)
            for mark, rows in recorder.read():
                if has_begun and mark == 1:
                    return list(PACKED_ROW.iter_unpack(rows))
                has_begun |= mark == 0
            if failure:
                raise InputError(failure)
    raise InputError(f"the program did not reach {between[1]} within {_SECONDS} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path, help="an ELF, or with --base a raw image")
    parser.add_argument("--base", type=lambda text: int(text, 0), help="the raw image's address")
    parser.add_argument("--timing", required=True, help="a chip, a core or a timing file")
    parser.add_argument("--clock", type=int, help="in Hz")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--trace", type=Path, help="what another emulator ran, as CSV")
    source.add_argument("--between", nargs=2, metavar="FUNCTION", help="run the ELF on QEMU")
    parser.add_argument("--machine", default="mps2-an386")
    parser.add_argument("--published", type=float, help="the cycles that silicon took")
    given = parser.parse_args()

    target = timing_target(given.timing, given.clock)
    if given.base is None:
        elf = read_program(given.program)
        program: Program = elf
        trace = given.between and record(elf, target, given.machine, given.between)
    elif given.trace:
        program = Program({given.base: given.program.read_bytes()})
    else:
        parser.error("a raw image needs --trace")
    cost = Pricer(program, target).cost(read_trace(given.trace) if given.trace else trace)
    print(f"{cost.instructions:,} instructions")
    print(f"{cost.cycles:,} cycles, of which {cost.flash_cycles:,} wait for flash")
    if given.published:
        print(f"{cost.cycles / given.published - 1:+.1%} against {given.published:,.0f}")
    for mnemonic, times in cost.unpriced.most_common():
        print(f"no price for {mnemonic}, which ran {times:,} times")


if __name__ == "__main__":
    try:
        main()
    except (HilError, OSError) as error:
        sys.exit(str(error))
