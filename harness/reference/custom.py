"""What TFLM's custom operators share: options in a FlexBuffer, set types, and state."""

import functools
import struct
from collections.abc import Callable, Sequence

from flatbuffers import flexbuffers

from harness.model.graph import Array, Node, Tensor
from harness.reference import rules
from harness.reference.generate.params import INT32_MAX
from harness.reference.spec import Context, Invalid

_LONGEST_OPTIONS = 4096


@functools.lru_cache(maxsize=1024)
def _read_option(options: bytes, name: str) -> float | None:
    rules.cover(len(options) <= _LONGEST_OPTIONS, f"{len(options):,} bytes of options")
    try:
        found = flexbuffers.GetRoot(options).AsMap[name] if options else None
        return found and (found.AsFloat if found.IsFloat else found.AsInt)
    except KeyError:
        return None
    except (IndexError, TypeError, ValueError, struct.error):
        raise Invalid(f"its options are no FlexBuffer map with a number for {name}") from None


def real_option(node: Node, name: str, default: float | None = None) -> float:
    value = _read_option(node.operator.custom_options, name)
    value = default if value is None else value
    if value is None:
        raise Invalid(f"it lacks the option {name}")
    return value


def option(
    node: Node, name: str, low: int = 0, high: int = INT32_MAX, default: int | None = None
) -> int:
    """Read an integer or a flag. TFLM checks none, and is undefined outside the range."""
    value = real_option(node, name, default)
    rules.cover(low <= value <= high, f"{name} is {value}, and not from {low} to {high}")
    return int(value)


def inputs(node: Node, *kinds: tuple[str, int | None]) -> tuple[Tensor, ...]:
    """Each kind is a type and a rank. A rank of None accepts any tensor but a scalar."""
    tensors = rules.inputs(node, len(kinds))
    for place, (tensor, (dtype, rank)) in enumerate(zip(tensors, kinds, strict=True)):
        rules.require(tensor.dtype == dtype, f"input {place} is {tensor}, and must be {dtype}")
        rules.rank(tensor, max(1, len(tensor.shape)) if rank is None else rank, f"input {place}")
        rules.cover(tensor.size, "an empty input")
    return tensors


def outputs(node: Node, *results: Array) -> Sequence[Array]:
    """Return the results, after checking them against the stored types and shapes."""
    for tensor, result in zip(rules.outputs(node, len(results)), results, strict=True):
        rules.require(tensor.dtype == result.dtype, f"{tensor} must be {result.dtype}")
        rules.stored_shape(tensor, result.shape)
    return results


def load_state(node: Node, context: Context, initial: Callable[[], Array]) -> Array:
    """What this node last gave to `save_state`, or else `initial()`."""
    kept: Array | None = context.state.get(id(node.operator))
    return initial() if kept is None else kept


def save_state(node: Node, context: Context, state: Array) -> None:
    """Call it after every rule, since the interpreter may compute a node again."""
    context.state[id(node.operator)] = state
