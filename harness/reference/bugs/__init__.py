"""What the known bugs of several operators have in common. Long lists have modules here."""

from collections.abc import Callable
from dataclasses import replace

from harness.model.graph import Node, Quantization
from harness.reference import rules
from harness.reference.spec import KnownBug

# For `KnownBug.seen`.
SOURCES = "TFLM 90b983c2"
HOST = "tflite-micro 0.dev20261023182759"
UPSTREAM = f"{SOURCES}, and {HOST}"
WITH_CMSIS_NN = f"{SOURCES} with CMSIS-NN 99f736a6, on Cortex-M4"
WITH_HELIUM = f"{SOURCES} with CMSIS-NN 4ab83cc, built by GCC 12.2, on Cortex-M55"


def limit(name: str, reason: str, applies: Callable[[Node], bool]) -> KnownBug:
    """A valid model that desktop LiteRT runs and TFLM refuses."""
    return KnownBug(name, "any", ("refusal",), reason, applies, seen=UPSTREAM)


def type_limit(op: str, dtypes: tuple[str, ...], place: int = 0) -> KnownBug:
    """The reference has more types than TFLM, so that shape arithmetic can be folded."""

    def applies(node: Node) -> bool:
        tensor = rules.optional_input(node, place)
        return tensor is not None and tensor.dtype not in dtypes

    reason = (
        f"TFLM has {op} only for {', '.join(dtypes)}; if it works out a shape here, convert with "
        "a fixed batch size, or use tflm-hil freeze"
    )
    return limit(named(op, "type"), reason, applies)


def rank_limit(op: str, most: int) -> KnownBug:
    reason = f"TFLM has {op} only up to rank {most}"
    return limit(named(op, "rank"), reason, lambda node: len(rules.output(node).shape) > most)


def shape_limit(op: str, place: int) -> KnownBug:
    """The input at `place` is the output's shape, and TFLM plans memory before it runs."""

    def applies(node: Node) -> bool:
        tensor = rules.optional_input(node, place)
        return tensor is not None and tensor.data is None

    reason = (
        f"TFLM has {op} only for a constant shape; convert with a fixed batch size, or use "
        "tflm-hil freeze"
    )
    return limit(named(op, "run-time-shape"), reason, applies)


def named(op: str, what: str) -> str:
    return f"{op.lower().replace('_', '-')}-{what}"


def is_quantized(node: Node) -> bool:
    return rules.output(node).dtype in ("int8", "int16")


def with_options(node: Node, **options: object) -> Node:
    return replace(node, operator=replace(node.operator, options={**node.options, **options}))


def with_first_scales(node: Node) -> Node:
    """The node as a kernel sees it that takes the first scale and zero point for all channels."""
    inputs = tuple(
        replace(tensor, quantization=Quantization(each.scales[:1], each.zero_points[:1]))
        if tensor and (each := tensor.quantization)
        else tensor
        for tensor in node.inputs
    )
    return replace(node, inputs=inputs)
