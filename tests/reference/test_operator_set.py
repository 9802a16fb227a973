"""The reference covers whatever TFLM's resolver offers, but for the NPU's operator."""

import re
from importlib.metadata import files

import pytest

from harness.backends.device import Job
from harness.core.errors import Unsupported
from harness.model import schema
from harness.model.graph import Graph, Operator, Subgraph
from harness.model.writer import write_graph
from harness.reference.registry import operators
from harness.toolchain.tflm.tree import open_tree
from tests.support import tflm_library

NPU = "ethos-u"
COVERED = {name for name, spec in operators().items() if spec.in_tflm}


def test_upstream_on_the_host_has_no_operator_that_the_reference_lacks(upstream):
    (runtime,) = (file for file in files("tflite-micro") if file.name == "_runtime.so")
    names = re.findall(rb"\0(Signal[A-Z]\w+|TFLite_\w+|TFLM_\w+)(?=\0)", runtime.read_binary())
    customs = {name.decode() for name in names}
    assert "SignalRfft" in customs
    uncovered = sorted((customs | schema.OP_CODES.keys()) - COVERED - {"CUSTOM"})
    asked = tuple(Operator(name, (), (), is_custom=name in customs) for name in uncovered)
    graph = Graph((Subgraph((), asked, (), ()),))
    with pytest.raises(Unsupported) as raised:
        upstream.execute(Job(write_graph(graph), graph, ()))
    assert raised.value.cause == f"this TFLM lacks {', '.join(uncovered)}"


def test_the_resolver_of_a_checkout_has_no_operator_that_the_reference_lacks():
    offered = {method.operator for method in open_tree(tflm_library()[0]).methods}
    assert len(offered) > 100
    assert offered - COVERED <= {NPU}
