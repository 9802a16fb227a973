"""Raw readings of a device's counter become counts, without the cost of measuring."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from harness.backends.qemu.emulator import ICOUNT_SHIFT
from harness.backends.rig import Rig
from harness.wire.messages import Greeting, Layout, Outcome
from harness.wire.protocol import IN_SLOT

if TYPE_CHECKING:
    from harness.timing.estimate import Estimate


def counts_per_tick(rig: Rig, greeting: Greeting) -> Fraction | None:
    """None where nothing is counted."""
    if rig.unit is None or not greeting.counter:
        return None
    if rig.counter == "qemu-ticks":
        hertz = rig.counter_hz or greeting.counter_hz
        return Fraction(10**9, hertz << ICOUNT_SHIFT) if hertz else None
    if greeting.core_hz and greeting.counter_hz:
        return Fraction(greeting.core_hz, greeting.counter_hz)
    return Fraction(1)


def net_counts(
    outcome: Outcome, layer_ticks: Sequence[int], per_tick: Fraction
) -> tuple[int, tuple[int, ...]]:
    """The count of the invoke and those of its layers."""

    # Each reading is rounded alone. A sum of ticks would add up their errors.
    def count(ticks: int) -> int:
        return round(ticks * per_tick.numerator / per_tick.denominator)

    bare, empty_layer = count(outcome.count_bare), count(outcome.count_empty_layer)
    hooks = count(outcome.count_hooks) - bare
    whole = count(outcome.count) - bare - outcome.layers * hooks
    layers = tuple(max(count(ticks) - empty_layer, 0) for ticks in layer_ticks)
    # `hooks` includes the empty layer's own entry and exit, which a real layer may not have.
    return max(whole, sum(layers)), layers


def begin_estimates(rig: Rig, greeting: Greeting, layout: Layout) -> None:
    """Before one invoke or several, while the firmware is idle.

    Only a timing with flash wait states looks at where the model lies.
    """
    if rig.estimator:
        base = greeting.slot_address if layout.model & IN_SLOT else greeting.pool_address
        start = base + (layout.model & ~IN_SLOT)
        linked = {model.location: model.address for model in greeting.linked_models}
        start = linked.get(layout.model, start)
        rig.estimator.begin(range(start, start + layout.model_bytes))


def take_estimate(rig: Rig, outcome: Outcome, count: int) -> "Estimate | None":
    """Once for each invoke since `begin_estimates`, in order."""
    estimate = rig.estimator.take(outcome.layers) if rig.estimator else None
    # The two counts are equal, unless an interrupt came. A record of something else is no estimate.
    return estimate if estimate and abs(estimate.instructions - count) <= count // 100 else None
