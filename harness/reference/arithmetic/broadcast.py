"""Broadcasting: shapes are aligned at the end, and each axis of length 1 is repeated to fit."""

import math
from collections.abc import Sequence

import numpy as np

from harness.core import limits
from harness.core.errors import InputError
from harness.model.graph import Array, Node, Shape, Tensor
from harness.reference import rules
from harness.reference.spec import Invalid


def common_shape(*shapes: Shape) -> Shape:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(str(list(shape)) for shape in shapes)
        raise Invalid(f"the shapes {listed} do not broadcast") from None


def operands(node: Node, values: Sequence[Array], dtypes: tuple[str, ...]) -> tuple[Tensor, ...]:
    """The two inputs of an operator that combines them element by element, and its output."""
    first, second = rules.inputs(node, 2)
    rules.same_type(first, second)
    rules.covered_type(first, dtypes)
    common_shape(values[0].shape, values[1].shape)
    return first, second, rules.output(node)


def shape_for_case(first: Tensor, second: Tensor) -> Shape:
    try:
        shape = common_shape(first.shape, second.shape)
    except Invalid as error:
        hint = "Counted from the end, the lengths must be equal or 1."
        raise InputError(error.cause, hint) from None
    limits.TENSOR.check(math.prod(shape), "the output")
    return shape
