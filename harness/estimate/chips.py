"""A model's predicted figures on each chip, held against the chip's sizes and the budgets."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.costs.predict import Predictor, ram_of, range_of
from harness.costs.table import CostTable, table_for
from harness.estimate.fit import shortages
from harness.estimate.hint import Hint
from harness.estimate.hints import Hints
from harness.estimate.refusals import refusal, wrong_value_bugs
from harness.estimate.targets import PricedChip
from harness.model.graph import Graph
from harness.model.layer_names import layer_name_of
from harness.timing.error_range import ErrorRange
from harness.timing.target import TimingTarget


@dataclass(frozen=True)
class Budgets:
    max_ms: float | None = None
    max_ram: int | None = None
    max_flash: int | None = None

    def __bool__(self) -> bool:
        return any((self.max_ms, self.max_ram, self.max_flash))


@dataclass(frozen=True)
class LayerEstimate:
    index: int
    op: str
    name: str
    cycles: int | None


@dataclass(frozen=True)
class ChipEstimate:
    """Its fields are keys of estimate.json. With anything `unknown`, figures are lower bounds."""

    model: str
    timing: str
    core: str
    clock_hz: int | None
    library: str
    cycles: int
    ms: float | None
    range: ErrorRange | None
    arena_bytes: int
    ram_bytes: int
    flash_bytes: int
    chip_ram_bytes: int | None
    chip_flash_bytes: int | None
    fits: bool | None
    """None where it cannot be told."""
    too_little: tuple[str, ...]
    over_budget: tuple[str, ...]
    meets_budgets: bool | None
    """It fits and is within them all. None without budgets, and where it cannot be told."""
    refused: str
    """Why TFLM would not run the model there at all."""
    possible_bugs: tuple[str, ...]
    """The known bugs by which its values may be wrong there."""
    unknown: tuple[str, ...]
    layers: tuple[LayerEstimate, ...]
    hints: tuple[Hint, ...]

    @property
    def is_ruled_out(self) -> bool:
        return bool(self.too_little or self.over_budget or self.refused)


def estimate_model(
    name: str, graph: Graph, model_bytes: int, chips: Sequence[PricedChip], budgets: Budgets
) -> list[ChipEstimate]:
    predictor, hints = Predictor(graph, model_bytes), Hints(graph)
    layer_names = [layer_name_of(node) for node in graph.main.nodes]
    refusals = {has_helium: refusal(graph, has_helium) for has_helium in (False, True)}
    bugs = {has_helium: wrong_value_bugs(graph, has_helium) for has_helium in (False, True)}

    def on(target: TimingTarget, table: CostTable) -> ChipEstimate:
        it, chip = predictor.predict(table, target), target.timing
        ram = ram_of(it, graph)
        ms = 1000 * it.cycles / target.clock_hz if target.clock_hz else None
        too_little = tuple(shortages(chip, it.arena_bytes, ram, it.flash_bytes))
        held = (
            ("time", ms, budgets.max_ms),
            ("RAM", ram, budgets.max_ram),
            ("flash", it.flash_bytes, budgets.max_flash),
        )
        over = tuple(what for what, figure, most in held if figure and most and figure > most)
        # The bugs that are known are upstream's, and a table of the user's is of another library.
        is_upstream = table is table_for(chip.core)
        has_helium = "vector_integer" in target.core.prices
        refused = refusals[has_helium] if is_upstream else ""
        can_fit = True if chip.ram and chip.flash and not it.unknown else None
        meets_budgets = False if too_little or over or refused else None if it.unknown else True
        return ChipEstimate(
            model=name,
            timing=chip.name,
            core=target.core.name,
            clock_hz=target.clock_hz,
            library=table.library,
            cycles=it.cycles,
            ms=ms,
            range=range_of(it, table, target),
            arena_bytes=it.arena_bytes,
            ram_bytes=ram,
            flash_bytes=it.flash_bytes,
            chip_ram_bytes=chip.ram,
            chip_flash_bytes=chip.flash,
            fits=False if too_little else can_fit,
            too_little=too_little,
            over_budget=over,
            meets_budgets=meets_budgets if budgets else None,
            refused=refused,
            possible_bugs=bugs[has_helium] if is_upstream else (),
            unknown=it.unknown,
            layers=tuple(
                LayerEstimate(layer.index, layer.op, layer_name, layer.cycles)
                for layer, layer_name in zip(it.layers, layer_names, strict=True)
            ),
            hints=() if refused else hints.on(it, table, target),
        )

    return [on(*chip) for chip in chips]
