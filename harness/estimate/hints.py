"""Hints: the changes to a model that a cost table says are worth making."""

from dataclasses import replace
from functools import cached_property

from harness.costs.predict import Prediction, Predictor, node_cycles
from harness.costs.table import CostTable
from harness.estimate.changes import Change, changes, named
from harness.estimate.channels import ChannelGroup, channel_groups, resized, with_channels
from harness.estimate.hint import Hint
from harness.model.graph import Graph
from harness.timing.target import TimingTarget

_WORTH = 0.03
"""The least share of the time, or of the arena, that a hint saves."""


class Hints:
    """Keep one for a model: what chips share is worked out once."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._changes = changes(graph.main)
        self._halved: dict[int, tuple[str, Predictor]] = {}
        self._arena_hints: dict[CostTable, Hint | None] = {}

    def on(
        self, now: Prediction, table: CostTable, target: TimingTarget | None
    ) -> tuple[Hint, ...]:
        """The largest saving of time first. Of rival changes to the same layers, the best."""
        best: dict[object, Hint] = {}
        savings = [(_saving(change, now, table, target), change) for change in self._changes]
        for saved, change in sorted(savings, key=lambda pair: -pair[0]):
            if saved > 0 and saved >= _WORTH * now.cycles:
                hint = Hint(change.kind, change.text, change.layers, saved)
                best.setdefault((change.kind, change.layers), hint)
        if table not in self._arena_hints:
            self._arena_hints[table] = self._peak(now, table)
        return tuple(filter(None, (*best.values(), self._arena_hints[table])))

    def _peak(self, now: Prediction, table: CostTable) -> Hint | None:
        index = next((each.tensor for each in now.arena.at_peak if each.tensor is not None), None)
        if index is None or now.unknown or self._graph.main.tensors[index].size < 2:
            return None
        if index not in self._halved:
            self._halved[index] = self._halve(index)
        text, smaller = self._halved[index]
        saved = now.arena_bytes - smaller.predict(table).arena_bytes
        if saved < _WORTH * now.arena_bytes:
            return None
        return Hint("arena", text, (now.arena.peak_layer,), saved_arena_bytes=saved)

    def _halve(self, index: int) -> tuple[str, Predictor]:
        main = self._graph.main
        tensor = main.tensors[index]
        writers = [layer for layer, op in enumerate(main.operators) if index in op.outputs]
        what = f"the output of {named(main, writers[:1])}" if writers else "an input of the model"
        text = f"{what}, {tensor}, is the largest tensor at the arena's peak; "
        if (group := self._groups.get(index)) and group.channels > 1:
            half = group.channels // 2
            text += f"give {named(main, group.layers[:1])} {half} channels"
            main = with_channels(main, group, half)
        else:
            text += "make it half the size"
            longest = max(tensor.shape)
            tensors = list(main.tensors)
            tensors[index] = resized(tensor, tensor.shape.index(longest), longest // 2)
            main = replace(main, tensors=tuple(tensors))
        return text, Predictor(
            replace(self._graph, subgraphs=(main, *self._graph.subgraphs[1:])), 0
        )

    @cached_property
    def _groups(self) -> dict[int, ChannelGroup]:
        return {i: group for group in channel_groups(self._graph.main) for i in group.tensors}


def _saving(change: Change, now: Prediction, table: CostTable, target: TimingTarget | None) -> int:
    """0 if the table lacks a layer of either side."""
    before = [now.layers[layer].cycles for layer in change.layers]
    after = [node_cycles(node, table, target) for node in change.nodes]
    if None in before or None in after:
        return 0
    return sum(filter(None, before)) - sum(filter(None, after))
