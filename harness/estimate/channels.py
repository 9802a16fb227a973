"""What a model would be with another number of channels in one place."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from harness.model.graph import ABSENT, Node, Operator, Subgraph, Tensor

_MIXING = ("CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
_KEEPING = (
    "DEPTHWISE_CONV_2D", "AVERAGE_POOL_2D", "MAX_POOL_2D", "MEAN", "PAD", "RESHAPE", "EXPAND_DIMS",
    "SQUEEZE", "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "ADD", "SUB", "MUL", "RELU", "RELU6",
    "LEAKY_RELU", "HARD_SWISH", "LOGISTIC", "TANH", "ELU", "QUANTIZE", "DEQUANTIZE",
)  # fmt: skip


@dataclass(frozen=True)
class ChannelGroup:
    """Tensors that one layer's filters give their last dimension, and the layers around them."""

    channels: int
    tensors: frozenset[int]
    layers: tuple[int, ...]
    """The first is the one whose filters set it."""


def channel_groups(main: Subgraph) -> list[ChannelGroup]:
    """Those that can change without a change to the model's inputs and outputs."""
    users = defaultdict(list)
    for layer, operator in enumerate(main.operators):
        for index in (*_data_inputs(main, operator), *operator.outputs):
            users[index].append(layer)
    groups: dict[frozenset[int], ChannelGroup] = {}
    for operator in main.operators:
        if operator.name in _MIXING and (group := _group(main, users, operator.outputs[0])):
            groups.setdefault(group.tensors, group)
    return list(groups.values())


def _data_inputs(main: Subgraph, operator: Operator) -> list[int]:
    """Without constants, and without a shape that is computed at run time."""
    present = (index for index in operator.inputs if index != ABSENT)
    return [i for i in present if main.tensors[i].data is None and main.tensors[i].dtype != "int32"]


def _group(main: Subgraph, users: dict[int, list[int]], first: int) -> ChannelGroup | None:
    last = main.tensors[first].shape[-1:]
    tensors, layers, waiting = {first}, set(), [first]
    while waiting:
        index = waiting.pop()
        if main.tensors[index].shape[-1:] != last or index in (*main.inputs, *main.outputs):
            return None
        for layer in users[index]:
            layers.add(layer)
            operator = main.operators[layer]
            if operator.name in _KEEPING:
                waiting += {*_data_inputs(main, operator), *operator.outputs} - tensors
                tensors.update(waiting)
            elif operator.name not in _MIXING or not _mixes_all(main, operator):
                return None
    return ChannelGroup(last[0], frozenset(tensors), tuple(sorted(layers))) if last else None


def _mixes_all(main: Subgraph, operator: Operator) -> bool:
    weights, data = main.tensors[operator.inputs[1]], _data_inputs(main, operator)
    return len(data) == 1 and weights.shape[-1:] == main.tensors[data[0]].shape[-1:]


def with_channels(main: Subgraph, group: ChannelGroup, channels: int) -> Subgraph:
    tensors, operators = list(main.tensors), list(main.operators)
    for index in group.tensors:
        tensors[index] = resized(tensors[index], -1, channels)
    for layer in group.layers:
        operator, inputs = operators[layer], list(operators[layer].inputs)
        # Layers may share a constant, so each gets its own.
        for place, constant in _constants(main.node(operator), group, channels).items():
            inputs[place] = len(tensors)
            tensors.append(constant)
        operators[layer] = replace(operator, inputs=tuple(inputs))
    return replace(main, tensors=tuple(tensors), operators=tuple(operators))


def _constants(node: Node, group: ChannelGroup, channels: int) -> dict[int, Tensor]:
    operator, changed = node.operator, {}
    reads, writes = (not group.tensors.isdisjoint(it) for it in (operator.inputs, operator.outputs))
    for place, tensor in enumerate(node.inputs):
        if tensor is None or tensor.data is None:
            continue
        if operator.name not in _MIXING:
            is_weights = operator.name in ("DEPTHWISE_CONV_2D", "ADD", "SUB", "MUL")
            if is_weights and tensor.shape[-1:] == (group.channels,):
                changed[place] = resized(tensor, -1, channels)
        elif place == 1:
            weights = resized(tensor, -1, channels) if reads else tensor
            changed[place] = resized(weights, 0, channels) if writes else weights
        elif place > 1 and writes:
            changed[place] = resized(tensor, 0, channels)
    return changed


def resized(tensor: Tensor, axis: int, length: int) -> Tensor:
    """Its values mean nothing."""
    shape = list(tensor.shape)
    shape[axis] = length
    scaled = tensor.quantization
    if scaled and len(scaled.scales) > 1 and scaled.axis == axis % len(shape):
        scaled = replace(scaled, scales=(scaled.scale,) * length, zero_points=(0,) * length)
    data = None if tensor.data is None else np.broadcast_to(np.ones((), tensor.data.dtype), shape)
    return replace(tensor, shape=tuple(shape), quantization=scaled, data=data, signature=None)
