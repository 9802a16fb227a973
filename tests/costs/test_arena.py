from dataclasses import replace

import numpy as np

from harness.costs.arena import LayerMemory, graph_bytes, plan_arena
from harness.costs.predict import Predictor
from harness.model import memory_plan
from harness.model.builder import Builder
from harness.model.graph import Tensor


def chain(*sizes):
    builder = Builder()
    last = builder.input(Tensor("int8", (sizes[0],)))
    for number, size in enumerate(sizes[1:], 1):
        (last,) = builder.operator("RELU", [last], [Tensor("int8", (size,), name=f"t{number}")])
    return builder.graph([last])


def shared_bytes(graph, *layers):
    plan = plan_arena(graph, [layers or [LayerMemory()] * len(graph.nodes)], 0)
    return (plan.bytes - graph_bytes(graph)) // 16 * 16


def test_a_tensor_takes_the_place_of_one_that_is_no_longer_needed():
    graph = chain(1000, 4000, 3000, 2000)
    assert Predictor(graph, 0).offsets(None) == {1: 0, 2: 4000, 3: 0, 0: 4000}
    assert shared_bytes(graph) == 4000 + 3008


def test_the_peak_names_its_layer_and_buffers():
    layers = [LayerMemory(), LayerMemory(), LayerMemory(scratch=(2500,), requests=1)]
    plan = plan_arena(chain(1000, 4000, 3000, 2000), [layers], 0)
    assert plan.peak_layer == 2
    assert [(it.name, it.tensor, it.bytes) for it in plan.at_peak] == [
        ("t2", 2, 3000), ("scratch of RELU", None, 2500), ("t3", 3, 2000),
    ]  # fmt: skip


def test_many_small_tensors_need_more_for_planning_than_for_running():
    assert shared_bytes(chain(*[4] * 50)) > 50 * (24 + 40)


def test_an_offline_plan_is_followed():
    plan = np.array([1, 0, 3, 0, 8000, -1], "<i4").tobytes()
    graph = replace(chain(1000, 4000, 3000), metadata={memory_plan.METADATA: plan})
    assert Predictor(graph, 0).offsets(None) == {0: 0, 1: 8000, 2: 0}
    assert shared_bytes(graph) == 12000
