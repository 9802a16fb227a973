"""The size of the arena that the sources declare."""

from collections.abc import Sequence

from harness.cases.case import Case
from harness.core.errors import InputError
from harness.costs.predict import Predictor
from harness.costs.table import CostTable, table_for
from harness.export.sources import ArenaSize

_CORES = ("cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m7", "cortex-m33", "cortex-m55")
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
        sizes[table.core.removeprefix("cortex-").upper() or "your board"] = prediction.arena_bytes
    origin = f"Predicted for recent TFLM with CMSIS-NN on {', '.join(sizes)}; others may need more."
    helium = sizes.pop("M55", None) if len(sizes) > 1 else None
    plain = max(sizes.values())
    return ArenaSize(plain, origin, helium if helium != plain else None)
