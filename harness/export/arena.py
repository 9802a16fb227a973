"""The size of the arena that the sources declare."""

from collections.abc import Sequence

from harness.cases.case import Case
from harness.core.errors import InputError
from harness.costs.predict import Predictor
from harness.costs.table import CostTable, table_for
from harness.export.sources import ArenaSize

_CORES = ("cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m7", "cortex-m33", "cortex-m55")
_SHIPPED = "recent TFLM with CMSIS-NN"
_GIVE_IMAGE = "Link your TFLM with `tflm-hil build`, and add -b BOARD --firmware image.elf."


def measured_arena(size: int, boards: Sequence[str]) -> ArenaSize:
    return ArenaSize(size, f"The smallest arena, measured with your TFLM on {', '.join(boards)}.")


def predicted_arena(case: Case, named: Sequence[CostTable]) -> ArenaSize:
    """For the named cores, or else for all. Kernels for Helium keep more in the arena."""
    predictor, sizes = Predictor(case.graph, len(case.model)), dict[str, int]()
    for table in named or filter(None, map(table_for, _CORES)):
        prediction = predictor.predict(table)
        if prediction.unknown:
            raise InputError(
                f"{case.name}: the arena cannot be predicted, for {prediction.unknown[0]}",
                _GIVE_IMAGE,
            )
        core = table.core.removeprefix("cortex-").replace("plus", "+").upper() or "your board"
        sizes[core] = max(sizes.get(core, 0), prediction.arena_bytes)
    libraries = [_SHIPPED if it is table_for(it.core) else it.library for it in named]
    library = " and ".join(dict.fromkeys(libraries)) or _SHIPPED
    origin = f"Predicted for {library} on {', '.join(sizes)}; others may need more."
    helium = sizes.pop("M55", None) if len(sizes) > 1 else None
    plain = max(sizes.values())
    return ArenaSize(plain, origin, helium if helium != plain else None)
