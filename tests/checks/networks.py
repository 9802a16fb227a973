"""Small models, and images with a fault planted in a scratch copy of the kernels."""

import shutil

import numpy as np

from harness.core.shipped import FIRMWARE
from harness.model.builder import Builder
from harness.model.graph import Graph, Operator, Quantization, Subgraph, Tensor
from harness.model.writer import write_graph
from harness.toolchain.build import build_image
from harness.toolchain.recipe import Recipe
from tests.support import need_tool

UNIT = Quantization((0.05,), (0,))


def chain(*names, dtype="float32", is_custom=False, shape=(1, 8), signature=None):
    """Operators that each take one tensor and give one like it."""
    tensors = (Tensor(dtype, shape, signature=signature),) * (len(names) + 1)
    operators = tuple(Operator(n, (i,), (i + 1,), is_custom=is_custom) for i, n in enumerate(names))
    return write_graph(Graph((Subgraph(tensors, operators, (0,), (len(names),)),)))


def twenty_layers(average_at=13, hide=False):
    """Max pools and additions, with one average pool. `hide` ends it by adding nothing but 127."""
    net = Builder()
    like = Tensor("int8", (1, 6, 6, 4), UNIT)
    x = net.input(like)
    for position in range(20):
        if position % 2:
            name, side = ("AVERAGE_POOL_2D", 2) if position == average_at else ("MAX_POOL_2D", 1)
            window = {"filter_width": side, "filter_height": side, "stride_w": 1, "stride_h": 1}
            (x,) = net.operator(name, [x], [like], "Pool2DOptions", padding="SAME", **window)
        else:
            swamping = hide and position == 18
            term = np.full((1, 1, 1, 4), 127 if swamping else position % 3 - 1, np.int8)
            scale = Quantization((1.0,), (0,)) if swamping else UNIT
            (x,) = net.operator("ADD", [x, net.constant(term, scale)], [like], "AddOptions")
    return write_graph(net.graph([x]))


def planted_image(folder, file, old, new):
    need_tool("arm-none-eabi-gcc")
    tree = shutil.copytree(FIRMWARE, folder / "firmware", ignore=shutil.ignore_patterns("*.elf"))
    source = (tree / file).read_text()
    assert source.count(old) == 1
    (tree / file).write_text(source.replace(old, new))
    return build_image(Recipe(chip="mps2-an386", firmware=tree), folder / "planted.elf")
