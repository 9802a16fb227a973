"""Where TFLM refuses a case or gets it wrong, desktop LiteRT vouches for the reference."""

import numpy as np
import pytest

from harness.reference.interpreter import Interpreter
from tests.reference.shipped import BUGS, vectors, vectors_of
from tests.support import lacking

ON_THE_DESKTOP = """
    add-int32-ignores-activation arg-max-int64 cast-type
    dequantize-float16 dequantize-per-channel fill-run-time-shape floor-div-type floor-mod-type
    gather-int64-indices gather-nd-type gather-type greater-int16-always-false pad-int64-paddings
    reduce-max-type reduce-min-type select-v2-type shape-int64 strided-slice-subscript
    strided-slice-type sum-type
""".split()  # noqa: SIM905


def on_the_desktop(case):
    try:
        from ai_edge_litert import interpreter as litert
    except ImportError:
        lacking("ai-edge-litert is not installed")
    kernels = litert.OpResolverType.BUILTIN_REF
    desktop = litert.Interpreter(model_content=case.model, experimental_op_resolver_type=kernels)
    desktop.allocate_tensors()
    for index, values in zip(case.graph.main.inputs, case.samples[0].inputs, strict=True):
        desktop.set_tensor(index, values)
    desktop.invoke()
    return desktop.get_tensor(case.graph.main.outputs[0])


@pytest.mark.parametrize("name", [*ON_THE_DESKTOP, "REDUCE_PROD"])
def test_the_reference_equals_desktop_litert(name):
    cases = vectors_of(BUGS[name]) if name in BUGS else vectors(name)
    assert cases
    for case in cases:
        (ours,) = Interpreter(case.graph).invoke(case.samples[0].inputs)
        theirs = on_the_desktop(case)
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours, theirs, rtol=1e-6 if ours.dtype.kind == "f" else 0)
