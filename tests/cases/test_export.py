from dataclasses import replace

import numpy as np
import pytest

from harness.cases.export import write_case
from harness.cases.load import load_cases
from harness.cases.model import model_case
from harness.cases.user_bug import UserBug
from harness.cases.vectors.keys import bug_names
from harness.reference.interpreter import Interpreter
from harness.reference.spec import NotCovered
from tests.cases.models import MODEL

GATES = ("atol", "rtol", "max_count", "max_arena", "allowance", "known_bugs", "known_reasons")


def exactly(samples):
    return [[(a.dtype, a.shape, a.tobytes()) for a in arrays] for arrays in samples]


def assert_replays(case, expected, folder):
    [source] = load_cases([write_case(case, expected, folder)], seed=99)
    again = source.build()
    for key in ("name", "model", "keep_state", "must_refuse", *GATES):
        assert getattr(again, key) == getattr(case, key), (case.name, key)
    assert exactly(s.inputs for s in again.samples) == exactly(s.inputs for s in case.samples)
    assert exactly(s.expected or () for s in again.samples) == exactly(
        expected or [()] * len(case.samples)
    ), case.name
    assert again.notes == ()


def test_a_case_of_every_shipped_entry_replays_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)  # Thousands of them would take minutes.
    by_entry = {source.place: source for source in load_cases()}
    assert len(by_entry) > 100
    for source in by_entry.values():
        case = source.build()
        try:
            invoke = Interpreter(case.graph).invoke
            expected = None if case.must_refuse else [invoke(s.inputs) for s in case.samples]
        except NotCovered:
            continue
        assert_replays(case, expected, tmp_path)


@pytest.mark.parametrize("allowance", [0.0, 1e-7, 1.0])
def test_samples_and_gates_replay(tmp_path, allowance):
    own = {"tflm": UserBug(reason="no: 1e5"), "host": UserBug(reason="NaN", max_error=np.inf)}
    gates = (1e-5, 0.25, 1000, 4096, allowance, tuple(bug_names()[:2]), own)
    case = model_case(MODEL, samples=3, sequence=True, name="1e5")
    case = replace(case, **dict(zip(GATES, gates, strict=True)))
    assert_replays(case, [s.inputs for s in case.samples], tmp_path)
    assert np.load(tmp_path / "1e5" / "expected0.npy").shape == (3, 1, 2, 3)


def test_no_name_escapes_the_folder_or_shares_another_s_files(tmp_path):
    names = ["a/b", "a.b", "a_b", "A/B", "a", "a/model.tflite", "../up", "..", "/", "a\\b", "nul"]
    names += ["x" * 199 + "1", "x" * 199 + "2", "模型"]
    out = tmp_path / "out"
    homes = [write_case(model_case(MODEL, name=name), None, out).parent for name in names]
    assert {home.resolve().parent for home in homes} == {out.resolve()}
    assert len({home.name.lower() for home in homes} - {"nul"}) == len(names)
    assert sorted(source.name for source in load_cases([out])) == sorted(names)
