"""Fill the templates: a header, the model's array, its resolver and its self-test."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import jinja2
import numpy as np

from harness.cases.case import Case
from harness.cases.roles import names_of
from harness.core.overwrite import FileKind
from harness.export import c_text
from harness.model.graph import Array, Graph, Tensor, describe
from harness.toolchain.tflm.methods import METHODS

SOURCE = FileKind("a source that `export` wrote", rb"// Written by `tflm-hil export`")
_ENDINGS = (".h", ".cc", "_model.cc", "_self_test.cc")


@dataclass(frozen=True)
class ArenaSize:
    bytes: int
    origin: str
    """A sentence on where the figure is from."""
    helium_bytes: int | None = None
    """For a build with Helium, where no core was named and it needs another size."""


@dataclass(frozen=True, eq=False)
class StoredSample:
    """One invoke of the self-test."""

    inputs: Sequence[Array]
    outputs: Sequence[Array]
    allowed: Sequence[float]
    """How far each output may lie from its stored values."""


@dataclass(frozen=True)
class _IoTensor:
    """An input or an output, as the templates see it."""

    name: str
    place: int
    about: str
    type: str
    shape: str
    size: int
    values: Sequence[Array]
    scale: str = ""
    zero_point: int = 0
    low: str = ""
    high: str = ""


def file_names(case_name: str) -> list[str]:
    return [c_text.identifier(case_name) + ending for ending in _ENDINGS]


def c_sources(case: Case, samples: Sequence[StoredSample], arena: ArenaSize) -> dict[str, str]:
    """The text of each file, by its name."""
    graph, name = case.graph, c_text.identifier(case.name)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        comment=c_text.comment, numbers=c_text.numbers, byte_rows=c_text.byte_rows
    )
    own = {node.operator.name for node in graph.nodes if node.operator.is_custom} - set(METHODS)
    facts = {
        "name": name,
        "NAME": name.upper(),
        "title": case.name,
        "model": case.model,
        "crc": f"0x{zlib.crc32(case.model):08x}u",
        "arena": arena,
        "methods": sorted(METHODS[op] for op in graph.op_names if op not in own),
        "custom": sorted(own),
        "variables": _resource_variables(graph),
        "has_state": graph.is_stateful,
        "feedback": case.feedback,
        "inputs": _io_tensors(graph, "input", graph.inputs, [each.inputs for each in samples]),
        "outputs": _io_tensors(graph, "output", graph.outputs, [each.outputs for each in samples]),
        "allowed": np.array([each.allowed for each in samples], np.float32),
    }
    return {
        name + ending: environment.get_template(f"NAME{ending}.jinja").render(facts)
        for ending in _ENDINGS
    }


def _resource_variables(graph: Graph) -> int:
    """Each subgraph that uses a variable has a handle of its own to it."""
    handles = (node.options for node in graph.nodes if node.operator.name == "VAR_HANDLE")
    return len({(each.get("container") or "", each.get("shared_name")) for each in handles})


def _io_tensors(
    graph: Graph, kind: str, tensors: Sequence[Tensor], samples: Sequence[Sequence[Array]]
) -> list[_IoTensor]:
    found = []
    for place, tensor in enumerate(tensors):
        values = [sample[place] for sample in samples]
        names = ", ".join(names_of(graph, kind, place)) or tensor.name
        each = _IoTensor(
            name=f"{kind}{place}",
            place=place,
            about=describe(tensor.dtype, values[0].shape) + (f", {names}" if names else ""),
            type=c_text.type_of(tensor.dtype),
            shape=", ".join(map(str, values[0].shape or (1,))),
            size=values[0].size,
            values=values,
        )
        if tensor.quantization and tensor.is_quantized:
            limit = tensor.dtype.upper()
            each = replace(
                each,
                scale=c_text.number(np.float32(tensor.quantization.scale)),
                zero_point=tensor.quantization.zero_point,
                low="0" if limit.startswith("U") else f"{limit}_MIN",
                high=f"{limit}_MAX",
            )
        found.append(each)
    return found
