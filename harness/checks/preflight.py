"""What can be said of a model before it is sent."""

from collections.abc import Sequence

from harness.backends.builtin import link_tflm_hint
from harness.backends.device import DeviceInfo
from harness.checks.diagnose import advice
from harness.model.graph import Graph, Node
from harness.reference.registry import operators

_NPU_OPERATORS = {
    "ethos-u": "Arm Ethos-U",
    "edgetpu-custom-op": "Edge TPU",
    "NeutronGraph": "NXP Neutron",
}
_ONLY_IN_TFLM = {("RSQRT", "int16")}
"""The reference lacks these."""
_FOR_TENSOR_LISTS = (
    "they come from a recurrent layer with an open batch size, so fix the batch, as with "
    "keras.Input(shape, batch_size=1), set unroll=True unless it is a tf_keras LSTM, and "
)


def obstacles(graph: Graph, info: DeviceInfo, board: str) -> list[str]:
    """Everything that keeps this firmware from running the model, each with its fix."""
    found = beyond_tflm(graph, info)
    # The reference has every operator of upstream TFLM's, its custom ones too.
    upstream = {name for name in graph.op_names if (spec := operators().get(name)) and spec.in_tflm}
    custom = {node.operator.name for node in graph.nodes if node.operator.is_custom} - upstream
    missing = missing_operators(graph, info)
    if ignored := [name for name in missing if f"ignored:{name}" in info.kernels]:
        found.append(
            f"this image ignored your kernel for {', '.join(ignored)}; Replace() needs the parser "
            "of an operator that the image lacks, as its third argument"
        )
    if builtins := [name for name in missing if name in upstream and name not in ignored]:
        found.append(_lacks(builtins, info, board))
    found += lacking_operators(graph, info)
    if customs := [name for name in missing if name in custom]:
        found.append(
            f"this firmware has no kernel for the custom operator {', '.join(customs)}; register "
            f"yours with: tflm-hil build -b {board} --tflm DIR --source KERNEL.cc -o image.elf"
        )
    return found


def missing_operators(graph: Graph, info: DeviceInfo) -> list[str]:
    """Those that another image could have."""
    return [
        name
        for name in graph.op_names
        if info.operators is not None and name not in info.operators and not _is_foreign(name)
    ]


def _is_foreign(name: str) -> bool:
    return name.startswith("Flex") or name in _NPU_OPERATORS


def _lacks(names: Sequence[str], info: DeviceInfo, board: str) -> str:
    if info.engine == "builtin":
        return f"the built-in engine lacks {', '.join(names)}; {link_tflm_hint(board)}"
    return (
        f"this TFLM image lacks {', '.join(names)}; build it again with this model in --ops-from, "
        "or from a TFLM version that has them"
    )


def beyond_tflm(graph: Graph, info: DeviceInfo) -> list[str]:
    """What only another conversion of the model can fix."""
    found = []
    nodes = graph.nodes
    absent = [name for name in graph.op_names if name not in (info.operators or ())]
    if flex := [name for name in absent if name.startswith("Flex")]:
        found.append(
            f"TFLM cannot run the Flex (TensorFlow) operators {', '.join(flex)}, at "
            f"{advice.layers(graph, [node for node in nodes if node.operator.name in flex])}; "
            + (_FOR_TENSOR_LISTS if any("TensorList" in name for name in flex) else "")
            + "convert the model with TFLITE_BUILTINS alone, without SELECT_TF_OPS"
        )
    if halves := [n for n in nodes if n.operator.name == "DEQUANTIZE" and _reads_float16(n)]:
        found.append(
            f"TFLM cannot run float16 weights, at {advice.layers(graph, halves)}; "
            "convert without tf.float16 in supported_types, to "
            "float32 or to int8, or widen them with: tflm-hil freeze MODEL -o FILE"
        )
    found += [
        f"the operator {name} needs an {_NPU_OPERATORS[name]} NPU and its driver; "
        "test the model as it was before it was compiled for the NPU"
        for name in absent
        if name in _NPU_OPERATORS
    ]
    if hybrid := [node for node in nodes if _is_hybrid(node)]:
        found.append(
            "TFLM cannot run hybrid quantization (float activations, integer weights) in "
            f"{_names(hybrid)}, at {advice.layers(graph, hybrid)}\n"
            + advice.for_weights_alone(graph)
        )
    if narrow := [node for node in nodes if _is_weight_only(node)]:
        found.append(
            "TFLM cannot run weight-only quantization, as its DEQUANTIZE has no int4 and takes "
            f"only one scale, at {advice.layers(graph, narrow)}\n{advice.for_weights_alone(graph)}"
        )
    if unsigned := [node for node in nodes if _is_uint8_arithmetic(node)]:
        found.append(
            f"TFLM cannot compute in uint8, as {_names(unsigned)} would at "
            f"{advice.layers(graph, unsigned)}; convert the model to int8 "
            "(uint8 may stay at its inputs and outputs)"
        )
    return found


def lacking_operators(graph: Graph, info: DeviceInfo) -> list[str]:
    """Those that neither TFLM nor this firmware has, each with its layers and a change."""
    groups: dict[str, list[Node]] = {}
    for node in graph.nodes:
        name, spec = node.operator.name, operators().get(node.operator.name)
        if not (
            node.operator.is_custom or (spec and spec.in_tflm) or name in (info.operators or ())
        ):
            groups.setdefault(name, []).append(node)
    return [
        f"TFLM lacks {name}, at {advice.layers(graph, nodes)}\n"
        + advice.for_operator(graph, nodes[0])
        for name, nodes in groups.items()
    ]


def lacking_types(graph: Graph) -> list[str]:
    """The converters quantize operators that TFLM has only for other types."""
    groups: dict[tuple[str, str], list[Node]] = {}
    for node in graph.nodes:
        if dtype := lacking_type(node):
            groups.setdefault((node.operator.name, dtype), []).append(node)
    causes = [
        f"TFLM has no {dtype} {name}, at {advice.layers(graph, nodes)}"
        for (name, dtype), nodes in groups.items()
    ]
    kinds = [*groups]
    return (
        [*causes, advice.for_quantized(graph, [n for n, _ in kinds], kinds[0][1])] if kinds else []
    )


def lacking_type(node: Node) -> str:
    """Not where a known bug says so already."""
    spec = operators().get(node.operator.name)
    dtype = next((each.dtype for each in node.inputs if each and each.quantization), "")
    if not spec or not spec.in_tflm or node.operator.is_custom or dtype not in ("int8", "int16"):
        return ""
    if any("refusal" in bug.symptoms and bug.applies(node) for bug in spec.known_bugs):
        return ""
    has_it = dtype in spec.dtypes or (spec.name, dtype) in _ONLY_IN_TFLM
    return dtype if "float32" in spec.dtypes and not has_it else ""


def _is_weight_only(node: Node) -> bool:
    """With a scale for each channel, TFLM reports no error and uses the first for all."""
    weights = node.inputs[0] if node.operator.name == "DEQUANTIZE" and node.inputs else None
    if weights is None or weights.data is None or weights.quantization is None:
        return False
    return weights.dtype in ("int4", "int2") or len(set(weights.quantization.scales)) > 1


def _names(nodes: Sequence[Node]) -> str:
    return ", ".join(dict.fromkeys(node.operator.name for node in nodes))


def _reads_float16(node: Node) -> bool:
    return any(tensor and tensor.dtype == "float16" for tensor in node.inputs)


def _is_hybrid(node: Node) -> bool:
    tensors = [tensor for tensor in node.inputs if tensor]
    spec = operators().get(node.operator.name)
    return (
        spec is not None
        and spec.has_weights
        and any(t.dtype == "float32" and t.data is None for t in tensors)
        and any(t.dtype in ("int8", "uint8") and t.data is not None for t in tensors)
    )


def _is_uint8_arithmetic(node: Node) -> bool:
    spec = operators().get(node.operator.name)
    return (
        spec is not None
        and spec.refuses_uint8
        and any(tensor and tensor.dtype == "uint8" for tensor in node.inputs)
    )


def shape_warning(graph: Graph) -> str | None:
    """An open batch size alone is how nearly every model is converted, and is harmless."""
    dynamic = [t for t in graph.main.tensors if t.signature and -1 in t.signature[1:]]
    if not dynamic:
        return None
    first = dynamic[0]
    return (
        f"the model has dynamic shapes, such as {list(first.signature or ())} of {first.name!r}; "
        f"TFLM uses the stored {list(first.shape)}, so convert it with fixed shapes"
    )
