"""Make the cost table of whatever a board runs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from harness.backends.device import DeviceInfo
from harness.core.errors import RigError, Unsupported
from harness.costs.calibration.measure import Bench, PathReadings
from harness.costs.calibration.sweep import swept_operators
from harness.costs.calibration.tabulate import tabulate
from harness.costs.table import Code, CostTable
from harness.timing.program import read_program
from harness.toolchain.footprint import shared_parts


def calibrate(
    bench: Bench,
    operators: Sequence[str] | None = None,
    track: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> CostTable:
    """By default for every operator that the image has. `track` can show the progress."""
    linked = bench.info.operators
    names = [name for name in operators or swept_operators() if linked is None or name in linked]
    readings: dict[str, PathReadings] = {}
    for name in track(names):
        readings |= bench.measure(name)
    if not readings:
        raise RigError(f"no layer of the sweep ran on {bench.board.name}", "Try tflm-hil doctor.")
    table = tabulate(_blank_table(bench), readings)
    return replace(table, code=_code(bench.info, {path.split()[0] for path in readings}))


def _blank_table(bench: Bench) -> CostTable:
    info = bench.info
    program = read_program(info.image) if info.image else None
    flags = [f"{info.rounding} rounding"]
    if program:
        fpu = "FPU" if program.uses_fpu else "no FPU"
        flags = [f"Arm{program.architecture}" if program.architecture else "", fpu, *flags]
    name = "TFLM" if info.engine == "tflm" else "the built-in engine"
    kernels = f" with {', '.join(info.kernels)} kernels" if info.engine == "tflm" else ""
    return CostTable(
        library=f"{name} {info.version}".rstrip() + kernels,
        compiler=info.compiler,
        flags=", ".join(filter(None, flags)),
        core=bench.core,
        measured_on="" if bench.core else bench.board.name,
        has_fpu=bool(program and program.uses_fpu),
        error=0,
        arena_base=0,
        paths={},
        code=(),
    )


def _code(info: DeviceInfo, operators: Iterable[str]) -> tuple[Code, ...]:
    """Nothing, if there is no image or it does not show its parts."""
    own = frozenset(name.removeprefix("own:") for name in info.kernels if name.startswith("own:"))
    try:
        parts = shared_parts(info.image, info.build_id, operators, own) if info.image else {}
    except Unsupported:
        return ()
    return tuple(Code(users, *sizes) for users, sizes in sorted(parts.items()) if any(sizes))
