"""TFLM's custom operators whose work does not follow from the size of their tensors."""

import math

from harness.costs.kernels.kernel import Describer, Kernel, given, path
from harness.costs.kernels.simple import types_of
from harness.model.graph import Node


def _fft(node: Node) -> Kernel:
    source, output = given(node, 0), node.outputs[0]
    is_forward = node.operator.name == "SignalRfft"
    length = (output.shape[-1] if is_forward else max(source.shape[-1], output.shape[-1])) - 2
    counts = {"rows": math.prod(output.shape[:-1]), "length": length, "inputs": source.size}
    rest = length // 2
    for name, radix in (("fours", 4), ("twos", 2), ("threes", 3), ("fives", 5)):
        counts[name] = 0
        while rest > 1 and rest % radix == 0:
            counts[name], rest = counts[name] + 1, rest // radix
    passes = "; ".join(f"rows length {name}" for name in ("fours", "twos", "threes", "fives"))
    return Kernel(path(node, types_of(node)), counts, f"{passes}; inputs")


def _stream(node: Node) -> Kernel:
    """Each channel keeps some of its past, in a buffer of its own."""
    from harness.reference.custom import option  # Slow to import, and seldom needed.

    source, output, name = given(node, 0), node.outputs[0], node.operator.name
    channels, length = math.prod(source.shape[:-1]), source.shape[-1]
    if name == "SignalDelay":
        length += option(node, "delay_length")
    elif name == "SignalFramer":
        length = option(node, "frame_size") + option(node, "frame_step")
    elif name == "SignalOverlapAdd":
        channels = math.prod(source.shape[:-2])
    else:
        channels, length = 1, output.shape[-1]
    counts = {"inputs": source.size, "outputs": output.size, "channels": channels}
    counts |= {"kept": channels * length, "frames": math.prod(output.shape[:-1])}
    return Kernel(path(node, source.dtype), counts, "; ".join(counts))


def _detection(node: Node) -> Kernel:
    _, boxes, classes = given(node, 1).shape
    detections = node.outputs[2].size
    counts = {"boxes": boxes, "classes": classes, "detections": detections}
    counts |= {"scores": boxes * classes, "ranked": boxes * detections}
    nests = "boxes classes detections; classes; detections; ranked; boxes boxes classes"
    return Kernel(path(node, given(node, 0).dtype), counts, nests, scratch_buffers=11)


DESCRIBERS: dict[str, Describer] = {
    **dict.fromkeys(("SignalRfft", "SignalIrfft"), _fft),
    **dict.fromkeys(("SignalDelay", "SignalFramer", "SignalOverlapAdd", "SignalStacker"), _stream),
    "TFLite_Detection_PostProcess": _detection,
}
