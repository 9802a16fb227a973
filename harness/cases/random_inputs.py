"""Seeded random data for a model that came without any."""

import zlib

import numpy as np

from harness.cases.readers.ranges import quantized_input, real_range
from harness.cases.samples import Column, DataSet, check_amount, check_type
from harness.core import limits
from harness.core.errors import InputError
from harness.model.graph import Array, Graph, Tensor
from harness.reference.generate.stream import Stream


def random_inputs(
    graph: Graph, samples: int, stream: Stream, limit: limits.Limit = limits.SAMPLES
) -> tuple[DataSet, list[int]]:
    """With a checksum of each input."""
    tensors = graph.inputs
    behind = [quantized_input(graph, place) for place in range(len(tensors))]
    if samples < 1:
        raise InputError(f"{samples} samples test nothing", "Ask for at least 1.")
    check_amount(samples, tensors, limit)
    for index, tensor in enumerate(tensors):
        check_type(tensor, f"input {index}")
    columns = [Column(tensor.dtype, tensor.shape) for tensor in tensors]
    checksums = [0] * len(tensors)
    for _ in range(samples):
        for index, tensor in enumerate(tensors):
            drawn = np.asarray(_draw(tensor, behind[index], stream))
            columns[index].extend(drawn[np.newaxis])
            checksums[index] = zlib.crc32(drawn.tobytes(), checksums[index])
    return DataSet(samples, columns), checksums


def _draw(tensor: Tensor, quantized: Tensor | None, stream: Stream) -> Array:
    dtype = np.dtype(tensor.dtype)
    if dtype.kind in "fc":
        least, most = real_range(quantized) if quantized else (-1, 1)
        return stream.uniform(least, most, tensor.shape).astype(dtype)
    if dtype.kind == "b":
        low, high = 0, 1
    elif dtype.itemsize <= 2 or (dtype.itemsize == 4 and tensor.is_quantized):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    else:
        low, high = 0, 3  # A wide integer without a scale is mostly an index or a length.
    return stream.integers(low, high, tensor.shape).astype(dtype)
