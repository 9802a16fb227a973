"""Read a model from a file, and name what the file is when it holds none."""

import functools
import re
from dataclasses import replace
from pathlib import Path

from harness.cases.readers import carray
from harness.cases.readers.npyfile import split_key
from harness.cases.vectors.bounds import check_graph
from harness.core import limits
from harness.core.errors import InputError
from harness.core.names import unknown
from harness.core.reading import blame, decode, read_bytes
from harness.model.graph import ABSENT, Graph
from harness.model.reader import read_graph
from harness.reference.shapes import name_of

_CONVERT = "Convert it with the TensorFlow Lite converter, and give the .tflite file."
_UNPACK = "Unpack it, and give the .tflite file."
# The first pattern that matches the file's start decides.
_OTHER_FILES = (
    (rb"\Z", "an empty file", "Copy or convert the model again."),
    (rb"\x89HDF", "a Keras model (HDF5)", _CONVERT),
    (rb"PK\x03\x04.*(?:metadata|config)\.json", "a Keras model (.keras)", _CONVERT),
    (rb"PK\x03\x04.*data\.pkl", "a PyTorch model", "Convert it to .tflite first."),
    (rb"PK\x03\x04", "a zip archive", _UNPACK),
    (rb"\x1f\x8b", "a gzip archive", _UNPACK),
    (
        rb"\x08[\x03-\x1f][\x12\x1a\x22\x28\x32\x3a]",
        "an ONNX model",
        "Convert it to .tflite first.",
    ),
    (rb"\x08\x01\x12", "a TensorFlow SavedModel", _CONVERT),
    (rb"\x93NUMPY", "a NumPy array", "Give it with --input or --expect, beside a model."),
    (rb"\x7fELF", "a firmware image", "Give it with --firmware."),
    (rb"(?i)\s*<(?:!doctype|html)", "a web page", "Download the raw file, not the page about it."),
    (rb".*\[\w*\][^;]*=\s*\{\s*0[xX]", "C source", "Give the file the ending .cc or .h."),
)
_BY_SUFFIX = {".onnx": "an ONNX model", ".h5": "a Keras model", ".keras": "a Keras model"}


def read_model(model: Path | bytes, *, outside_weights: bool = False) -> tuple[bytes, Graph]:
    """The bytes of the `.tflite`, exactly as they are kept, and its graph.

    `models.cc:encoder` names one array of several.
    """
    data, graph = (model, _graph(model, "")) if isinstance(model, bytes) else _from_file(model)
    if graph.has_outside_weights and not outside_weights:
        name = "MODEL" if isinstance(model, bytes) else model
        raise InputError(
            f"{name}: the model keeps its weights outside the flatbuffer, where TFLM does not look",
            f"Bring them inside with: tflm-hil freeze {name} -o FILE",
        )
    return data, graph


def _from_file(model: Path) -> tuple[bytes, Graph]:
    path, name = split_key(model)
    content = _content(path)
    with blame(path):
        if isinstance(content, bytes):
            return content, _graph(content, path.suffix.lower())
        if name is None and len(content) > 1:
            raise InputError(
                f"it holds {len(content)} models: {', '.join(content)}",
                f"Name one, as in {path}:{next(iter(content))}",
            )
        if name is not None and name not in content:
            raise unknown("array", name, content)
        array = content[name or next(iter(content))]
        return array.data, _from_array(array)


def models_in(path: Path) -> list[Path]:
    """The path itself, or one for each array if the file has several."""
    content = _content(path) if path.suffix.lower() in carray.SUFFIXES else b""
    if isinstance(content, bytes) or len(content) == 1:
        return [path]
    return [Path(f"{path}:{name}") for name in content]


def model_name(model: Path) -> str:
    """What its case is called."""
    path, name = split_key(model)
    return f"{path.stem}/{name}" if name else path.stem


def _content(path: Path) -> bytes | dict[str, carray.ModelArray]:
    is_source = path.suffix.lower() in carray.SUFFIXES
    data = read_bytes(path, limits.C_ARRAY_FILE if is_source else limits.MODEL_FILE)
    if not is_source or data[4:8] == b"TFL3":
        return data
    with blame(path):
        arrays = carray.read_arrays(decode(data))
    names = [each.declaration.name or "model" for each in arrays]
    # Each branch of an #if may define the same name.
    return {
        name if names.count(name) == 1 else f"{name}_{number}": array
        for number, (name, array) in enumerate(zip(names, arrays, strict=True), 1)
    }


def _from_array(array: carray.ModelArray) -> Graph:
    size, declaration = len(array.data), array.declaration
    notes = declaration.notes(size)
    if array.stated_length is None:
        graph = _graph(array.data, "")
    else:
        # A lost or doubled line shifts all that follows, so that the model's offsets lead nowhere.
        stale = (
            f"the array `{declaration.name}` has {size} bytes, "
            f"and is declared as {array.stated_length}"
        )
        with blame(stale):
            graph = _graph(array.data, "")
        notes.append(f"{stale}; the model is whole, and TFLM does not use that length")
    return replace(graph, is_in_ram=declaration.is_in_ram, array_notes=tuple(notes))


@functools.lru_cache(maxsize=1)
def _graph(data: bytes, suffix: str) -> Graph:
    limits.MODEL_FILE.check(len(data), "the model")
    if data[4:8] != b"TFL3":
        _name_other_file(data[:1024], suffix)
    graph = read_graph(data)
    check_graph(graph)
    _check_writers(graph)
    return graph


def _check_writers(graph: Graph) -> None:
    """TFLM would give whatever the arena holds there."""
    for number, subgraph in enumerate(graph.subgraphs):
        written = {*subgraph.inputs, *(i for op in subgraph.operators for i in op.outputs)}
        # A custom operator may take its scratch memory as an input, as Ethos-U's does.
        builtins = (op for op in subgraph.operators if not op.is_custom)
        read = {*subgraph.outputs, *(i for op in builtins for i in op.inputs)}
        for index in sorted(read - written - {ABSENT}):
            tensor = subgraph.tensors[index]
            if tensor.data is None and tensor.size and not tensor.is_variable:
                what = name_of(graph, (number, index))
                if index in subgraph.outputs:
                    what = f"output {subgraph.outputs.index(index)}, {what}"
                raise InputError(
                    f"the model is damaged: nothing writes {what}, and it holds no constant",
                    "Convert the model again. A tool that edits models may have cut a layer out.",
                )


def _name_other_file(start: bytes, suffix: str) -> None:
    for pattern, what, hint in _OTHER_FILES:
        if re.match(pattern, start, re.DOTALL):
            raise InputError(f"this is {what}, not a TensorFlow Lite model", hint)
    if suffix in _BY_SUFFIX:
        raise InputError(f"by its name this is {_BY_SUFFIX[suffix]}, not a .tflite", _CONVERT)
    if len(start) < 8:
        raise InputError(
            f"the model is truncated: it has only {len(start)} bytes", "Copy or convert it again."
        )
