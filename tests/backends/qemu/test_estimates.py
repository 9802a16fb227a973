import contextlib
import platform
import subprocess
from dataclasses import replace

import pytest

from harness.backends.device import layer_outputs
from harness.backends.qemu import plugin
from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import find_board, shipped_boards
from harness.cases.model import model_case
from harness.checks.observe.jobs import run_samples
from harness.core.errors import RigError
from tests.judging import check
from tests.support import UPSCALER, need_tool

BOARDS = [n for n, b in shipped_boards().items() if b.backend == "qemu" and n.startswith("qemu-m")]


@pytest.fixture(scope="module")
def case():
    need_tool("qemu-system-arm")
    return model_case(UPSCALER, samples=2)


def started(folder, name="qemu-m4", **keys):
    return contextlib.closing(start(find_board(name).model_copy(update=keys), RigSettings(folder)))


def test_the_shipped_plugin_is_as_new_as_its_source():
    assert plugin.source_digest().encode() in plugin.SHIPPED.read_bytes(), (
        "rebuild it on Linux x86-64: python -m harness.backends.qemu.plugin"
    )


@pytest.mark.parametrize("name", BOARDS)
def test_the_plugin_counts_the_instructions_that_the_runner_counts(name, case, tmp_path):
    with started(tmp_path, name) as driver:
        runs = run_samples(driver, case).invocations
    assert [run.estimate.instructions for run in runs] == [run.count for run in runs]
    assert [run.estimate.layer_instructions for run in runs] == [
        list(run.layer_counts) for run in runs
    ]
    assert not runs[0].estimate.unpriced


def test_an_estimate_depends_on_nothing_that_ran_before(case, tmp_path):
    with started(tmp_path, timing="stm32f412") as driver:
        first = check(driver, "qemu-m4", case)
        run_samples(driver, case, trace=layer_outputs(case.graph))
        assert check(driver, "qemu-m4", case) == first
    with started(tmp_path, timing="stm32f412") as driver:
        assert check(driver, "qemu-m4", case) == first
    assert first.estimated_cycles > first.estimated_flash_cycles > 0
    for layer in first.layers:
        own = [each for each in first.call_stacks if each.frames[0] == f"{layer.index} {layer.op}"]
        assert sum(each.estimated_cycles for each in own) == layer.estimated_cycles


def test_a_plugin_that_cannot_load_leaves_a_limit_unmeasured(case, tmp_path, monkeypatch):
    monkeypatch.setattr(plugin, "library", lambda: UPSCALER)
    with started(tmp_path) as driver:
        result = check(driver, "qemu-m4", replace(case, max_cycles=1))
    assert (result.status, result.estimated_cycles) == ("passed", None)
    assert (result.unmeasured, result.warnings) == (("max_cycles",), ())
    assert any("the plugin did not load" in note for note in result.notes)
    with started(tmp_path, timing="stm32l4r5") as driver:
        (warning,) = check(driver, "qemu-m4", case).warnings
    assert "the plugin did not load" in warning


def test_a_stripped_image_runs_without_estimates(case, tmp_path):
    stripped = tmp_path / "stripped.elf"
    strip = [need_tool("arm-none-eabi-strip"), find_board("qemu-m4").image, "-o", stripped]
    subprocess.run(strip, check=True)
    with started(tmp_path, firmware=stripped) as driver:
        result = check(driver, "qemu-m4", case)
    assert result.passed
    assert any("has no symbol hil_engine_invoke" in note for note in result.notes)


def test_elsewhere_the_plugin_is_built_at_first_use(case, m4, tmp_path, monkeypatch):
    need_tool("cc")
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    monkeypatch.setattr(plugin, "library", plugin.library.__wrapped__)
    monkeypatch.setenv("TFLM_HIL_CACHE", str(tmp_path))
    with monkeypatch.context() as without, pytest.raises(RigError, match="Install a C compiler"):
        without.setenv("CC", "no-such-compiler")
        plugin.library()
    with started(tmp_path) as driver:
        cycles = check(driver, "qemu-m4", case).estimated_cycles
    assert cycles == check(m4, "qemu-m4", case).estimated_cycles > 0
    assert len(list(tmp_path.glob("recorder-riscv64-*.so"))) == 1


def test_limits_hold_to_the_cycle(case, m4, tmp_path):
    cycles = check(m4, "qemu-m4", case).estimated_cycles
    assert check(m4, "qemu-m4", replace(case, max_cycles=cycles)).passed
    over = check(m4, "qemu-m4", replace(case, max_cycles=cycles - 1))
    assert over.status == "failed"
    assert f"{cycles:,} cycles (estimated for cortex-m4), over the max_cycles" in over.detail
    assert check(m4, "qemu-m4", replace(case, max_ms=1e-9)).unmeasured == ("max_ms",)
    with started(tmp_path, clock=1_000_000) as driver:
        assert check(driver, "qemu-m4", replace(case, max_ms=(cycles + 1) / 1000)).passed
        assert not check(driver, "qemu-m4", replace(case, max_ms=(cycles - 1) / 1000)).passed
