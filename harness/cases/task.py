"""What a model is for, beside giving the right values: its float original, targets and events."""

import math
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.core.errors import InputError
from harness.model.graph import Array, Graph, Tensor

_DIGITS = 6
"""Of a time in frames, so that 0.07 s at 10 ms is frame 7 and not just after it."""


@dataclass(frozen=True, eq=False)
class FloatModel:
    """The model before quantization."""

    name: str
    graph: Graph
    inputs: tuple[int, ...]
    """For each input of the quantized model, the place of this one's."""
    outputs: tuple[int, ...]

    @classmethod
    def beside(cls, quantized: Graph, graph: Graph, path: str | os.PathLike[str]) -> "FloatModel":
        integers = [t for sub in graph.subgraphs for t in sub.tensors if "int" in t.dtype]
        if any(t.quantization and t.quantization.scale for t in integers):
            raise InputError(
                "this model is quantized, so it is no float original",
                "Convert the same model without `optimizations`. "
                "For two quantized models, use `tflm-hil compare`.",
            )
        ours, theirs = quantized.signature, graph.signature
        names = [(each.inputs, each.outputs) if each else ((), ()) for each in (ours, theirs)]
        inputs = _places("input", quantized.inputs, graph.inputs, names[0][0], names[1][0])
        outputs = _places("output", quantized.outputs, graph.outputs, names[0][1], names[1][1])
        return cls(Path(path).name, graph, inputs, outputs)


def _places(
    kind: str,
    ours: Sequence[Tensor],
    theirs: Sequence[Tensor],
    our_names: Sequence[str],
    their_names: Sequence[str],
) -> tuple[int, ...]:
    """By name where both have the same, since each conversion has an order of its own."""
    places = tuple(range(len(theirs)))
    if sorted(our_names) == sorted(their_names) and len(set(our_names)) == len(theirs):
        places = tuple(map(their_names.index, our_names))
    shapes = [[n for n in t.shape if n != 1] for t in (*ours, *(theirs[p] for p in places))]
    if shapes[: len(ours)] != shapes[len(ours) :]:
        raise InputError(
            f"its {kind}s are {', '.join(map(str, theirs))}, "
            f"and the quantized model's are {', '.join(map(str, ours))}",
            "Give the float conversion of the same model.",
        )
    return places


@dataclass(frozen=True, eq=False)
class Events:
    """What a stream holds that the model should detect. Frame n lies at n times `frame_ms`."""

    frames: Array
    """The first and the last frame of each event."""
    frame_ms: float
    threshold: float
    output: int
    score: int
    """Its place in that output."""

    @classmethod
    def of(
        cls,
        seconds: Array,
        frame_ms: float,
        threshold: float,
        place: tuple[int, int],
        length: int,
    ) -> "Events":
        exact = np.round(seconds * 1000 / frame_ms, _DIGITS)
        first, last = np.ceil(exact[:, 0]), np.minimum(np.floor(exact[:, 1]), length - 1)
        for start, end in seconds[first > last][:1]:
            is_late = start * 1000 > (length - 1) * frame_ms
            raise InputError(
                f"the event from {start:g} s to {end:g} s holds no frame: the stream has "
                f"{length:,} frames of {frame_ms:g} ms, and ends at {length * frame_ms / 1000:g} s",
                "Give the times in seconds, and check `frame_ms`."
                if is_late
                else "Let it last as long as a detection may take.",
            )
        return cls(np.stack([first, last], 1).astype(np.int64), frame_ms, threshold, *place)

    def most_missed(self, limit: float) -> int:
        """A whole number counts events, and a float is a share of them."""
        return limit if isinstance(limit, int) else math.floor(limit * len(self.frames) + 1e-9)


def score_place(graph: Graph, state: Collection[int], score: int | None) -> tuple[int, int]:
    """The output that a detection reads, and the score in it."""
    places = [place for place in range(len(graph.outputs)) if place not in state] or sorted(state)
    sizes = [graph.outputs[place].size for place in places]
    if score is None and sizes.count(1) == 1:
        return places[sizes.index(1)], 0
    if score is not None and 0 <= score < sum(sizes):
        at = int(np.searchsorted(np.cumsum(sizes), score, "right"))
        return places[at], score - sum(sizes[:at])
    raise InputError(
        f"the model gives {sum(sizes):,} scores, and `detection` names none of them",
        f"Give the event's as `score`, from 0 to {sum(sizes) - 1}.",
    )
