"""The checks that operators share. A broken rule is `Invalid`; a gap of ours is `NotCovered`."""

from collections.abc import Sequence

from harness.model.graph import Array, Node, Shape, Tensor
from harness.reference.spec import Invalid, InvalidValue, NotConstant, NotCovered, WrongStoredShape


def require(holds: object, cause: str) -> None:
    """A rule that every engine must enforce."""
    if not holds:
        raise Invalid(cause)


def require_value(holds: object, cause: str, *tensors: Tensor | None) -> None:
    """As `require`, for a rule on the values of these tensors."""
    if not holds:
        raise invalid_in(*tensors)(cause)


def invalid_in(*tensors: Tensor | None) -> type[Invalid]:
    """A bad constant is the model's own fault, whatever its inputs are."""
    return Invalid if all(each and each.data is not None for each in tensors) else InvalidValue


def cover(holds: object, cause: str) -> None:
    """A limit of the reference: the model may well be valid."""
    if not holds:
        raise NotCovered(cause)


def inputs(node: Node, needed: int, optional: int = 0) -> tuple[Tensor, ...]:
    """The `needed` first inputs. Up to `optional` more may follow, and may be absent."""
    count = len(node.inputs)
    wanted = f"{needed} to {needed + optional}" if optional else needed
    require(needed <= count <= needed + optional, f"it has {count} inputs, and takes {wanted}")
    present = tuple(tensor for tensor in node.inputs[:needed] if tensor is not None)
    require(len(present) == needed, "an input that it needs is absent")
    return present


def optional_input(node: Node, index: int) -> Tensor | None:
    return node.inputs[index] if index < len(node.inputs) else None


def outputs(node: Node, count: int) -> tuple[Tensor, ...]:
    require(len(node.outputs) == count, f"it has {len(node.outputs)} outputs, and gives {count}")
    return node.outputs


def output(node: Node) -> Tensor:
    """The only output."""
    return outputs(node, 1)[0]


def rank(tensor: Tensor, wanted: int, role: str = "input") -> None:
    require(len(tensor.shape) == wanted, f"the {role} is {tensor}, and must have rank {wanted}")


def same_type(*tensors: Tensor) -> None:
    types = dict.fromkeys(tensor.dtype for tensor in tensors)
    require(len(types) <= 1, f"its tensors must have one type, and have {' and '.join(types)}")


def covered_type(tensor: Tensor, dtypes: tuple[str, ...]) -> None:
    cover(tensor.dtype in dtypes, f"the reference has {', '.join(dtypes)}, not {tensor.dtype}")


def constant(tensor: Tensor, role: str, dtype: str = "int32") -> Array:
    """The values of a tensor that must be in the model, since TFLM plans memory before it runs."""
    require(tensor.dtype == dtype, f"the {role} is {tensor.dtype}, and must be {dtype}")
    if tensor.data is None:
        raise NotConstant(tensor, role)
    return tensor.data


def scalar(values: Array, role: str) -> int:
    require(values.size == 1, f"the {role} has {values.size} values, and must have one")
    return int(values.reshape(()))


def stored_shape(tensor: Tensor, shape: Shape) -> None:
    if tensor.shape != tuple(shape):
        raise WrongStoredShape(tensor, shape)


def axis(given: int, dimensions: int) -> int:
    """The axis counted from the front. A negative one counts from the back."""
    require(
        -dimensions <= given < dimensions,
        f"axis {given} is outside {-dimensions} to {dimensions - 1}",
    )
    return given % dimensions


def copied_from(node: Node, source: Tensor, results: Sequence[Array]) -> Sequence[Array]:
    """Return results that were copied from `source`, after checking the stored types and shapes."""
    for tensor, result in zip(outputs(node, len(results)), results, strict=True):
        same_type(source, tensor)
        stored_shape(tensor, result.shape)
    return results
