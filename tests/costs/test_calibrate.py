"""On the built-in engine, against its own runs of converted models."""

from contextlib import closing

import pytest
from typer.testing import CliRunner

from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import find_board
from harness.cases.vectors.operator import operator_case
from harness.cli.main import application
from harness.costs.calibration import calibrate
from harness.costs.calibration.measure import Bench
from harness.costs.calibration.timed import job_of
from harness.costs.predict import Predictor
from harness.costs.table import read_table
from harness.model.reader import read_graph
from harness.reference.spec import Example
from harness.timing.target import timing_target
from harness.toolchain.footprint import footprint
from tests.costs.running import run_model
from tests.support import ROOT, UPSCALER, need_tool, shared_model, tflm_hil

MODELS = ["kws.tflite", "anomaly.tflite", "resnet.tflite", "sine_float.tflite"]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """The command, with the sweep cut down to the operators of the models."""
    need_tool("qemu-system-arm")
    graphs = [read_graph(shared_model(name).read_bytes()) for name in MODELS]
    names = sorted({name for graph in graphs for name in graph.op_names})
    path = tmp_path_factory.mktemp("costs") / "builtin.json"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calibrate, "swept_operators", lambda: names)
        done = CliRunner().invoke(application(), ["calibrate", "-b", "qemu-m4", "-o", str(path)])
    assert done.exit_code == 0, done.exception
    assert "warning: the built-in engine is not TFLM" in done.output
    return read_table(path)


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_a_table_predicts_models_that_it_has_not_seen(table, m4, name):
    model = shared_model(name).read_bytes()
    graph = read_graph(model)
    ran, said = run_model(m4, model), Predictor(graph, len(model)).predict(table)
    code = footprint(m4.info.image, m4.info.build_id, frozenset(graph.op_names))
    assert not said.unknown
    assert said.cycles == pytest.approx(ran.invocations[0].estimate.cycles, rel=0.1)
    assert said.kernel_bytes == pytest.approx(code.kernel_bytes, rel=0.03)
    assert said.interpreter_bytes == code.interpreter_bytes


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kws.tflite", "resnet.tflite"])
def test_a_table_predicts_an_arena_that_tensors_fill(table, m4, name):
    """In a small arena the lists of TFLM's planner would show, which this engine does without."""
    model = shared_model(name).read_bytes()
    said = Predictor(read_graph(model), len(model)).predict(table)
    assert said.arena_bytes == pytest.approx(run_model(m4, model).arena_bytes, rel=0.05)


@pytest.mark.slow
def test_a_table_predicts_the_waits_for_a_flash_that_it_has_not_seen(table, tmp_path):
    model = shared_model("anomaly.tflite").read_bytes()
    board = find_board("qemu-m4").model_copy(update={"timing": "stm32f412"})
    with closing(start(board, RigSettings(tmp_path))) as driver:
        real = run_model(driver, model).invocations[0].estimate
    said = Predictor(read_graph(model), len(model)).predict(table, timing_target("stm32f412"))
    assert said.flash_cycles > 0.05 * real.cycles
    assert said.cycles == pytest.approx(real.cycles, rel=said.error)


def test_a_board_with_a_counter_of_its_own_is_fitted_to_its_counts(tmp_path):
    """As on silicon. The emulator's instructions stand in for cycles."""
    need_tool("qemu-system-arm")
    board = find_board("qemu-m4")
    case = operator_case("RELU", "large", {"shape": [1, 40, 40, 8]})
    with closing(start(board, RigSettings(tmp_path, estimates=False))) as driver:
        table = calibrate.calibrate(Bench(board, [driver], driver, ""), ["RELU"])
        ran = driver.execute(job_of(Example(case.graph, (case.samples[0].inputs,))))
    said = Predictor(case.graph, 0).predict(table, timing_target("stm32f412"))
    assert (table.measured_on, table.core, said.flash_cycles) == ("qemu-m4", "", 0)
    assert said.cycles == pytest.approx(ran.invocations[0].count, rel=0.05)


def test_a_board_without_cycles_is_refused(tmp_path):
    done = tflm_hil("calibrate", "-b", "host", "-o", tmp_path / "costs.json")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "host gives no cycles" in done.stderr


@pytest.mark.parametrize("other", [UPSCALER, ROOT / ".ci" / "baseline.json"])
def test_a_file_of_another_kind_is_not_replaced(tmp_path, other):
    (path := tmp_path / other.name).write_bytes(other.read_bytes())
    done = tflm_hil("calibrate", "-b", "qemu-m4", "-o", path)
    assert "is not a cost table" in done.stderr
    assert path.read_bytes() == other.read_bytes()
