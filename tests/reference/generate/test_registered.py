import numpy as np
import pytest
from flatbuffers import flexbuffers

from harness.cases.load import load_cases
from harness.cases.vectors.operator import find_operator, operator_case
from harness.core.errors import InputError
from harness.fuzz.draw import seeded_keys
from harness.reference import registry
from harness.reference.interpreter import Interpreter

HALVE = "op: HALVE\ncases:\n  - {name: a, dtype: float32, shape: [8]}\n"


@pytest.fixture(autouse=True)
def _no_references(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


def test_vector_yaml_takes_a_custom_operator_once_it_has_a_reference(tmp_path):
    (path := tmp_path / "halve.yaml").write_text(HALVE)
    with pytest.raises(InputError, match="A custom operator needs --reference"):
        load_cases([path])
    registry.register_reference("HALVE", lambda inputs, node: [inputs[0] / 2])
    case = load_cases([path])[0].build()
    (node,), (values,) = case.graph.nodes, case.samples[0].inputs
    assert (case.name, node.operator.name, node.operator.is_custom) == ("halve/a", "HALVE", True)
    assert np.array_equal(Interpreter(case.graph).invoke([values])[0] * 2, values)


def test_the_reference_gives_the_outputs_and_gets_the_options():
    def top(inputs, node):
        count = flexbuffers.Loads(node.operator.custom_options)["k"]
        return [each[:count].astype(np.int16) for each in inputs]

    registry.register_reference("Top", top)
    keys = {"shape": [9], "count": 2, "options": {"k": 3}, "output_dtype": "int16"}
    assert list(map(str, operator_case("top", "x", keys).graph.outputs)) == ["int16[3]"] * 2


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda inputs, node: [inputs[0] / 2], r"returned \[float64\[8\]\] for int8\[8\]"),
        (lambda inputs, node: [inputs[1]], "raised IndexError"),
    ],
)
def test_keys_that_the_reference_does_not_take_are_named(function, words):
    registry.register_reference("MINE", function)
    with pytest.raises(InputError, match=words):
        operator_case("MINE", "x", {"shape": [8]})


def test_random_cases_have_the_types_and_ranks_that_the_reference_takes():
    registry.register_reference("MINE", lambda x, _: [np.einsum("ij,ij->i", *x) / 2], count=2)
    spec = find_operator("MINE")
    assert spec.dtypes == ("float32",)
    drawn = [keys for keys, _ in zip(seeded_keys(spec, "float32", 64, 0), range(9), strict=False)]
    assert {(len(keys["shape"]), keys["count"]) for keys in drawn} == {(2, 2)}
    assert len({tuple(keys["shape"]) for keys in drawn}) > 4
