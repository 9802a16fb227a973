"""`doctor -b` names the step at which a rig fails."""

import contextlib
import os
import threading
from dataclasses import replace

import pytest
import serial

from harness.backends.rig import RigSettings
from harness.runs.doctor.measure import check_counter
from harness.runs.doctor.walk import walk
from harness.toolchain.build import build_image
from harness.toolchain.recipe import Recipe
from tests.backends.emulated_chips import bench, changed
from tests.backends.emulated_chips import private_locks as private_locks
from tests.firmware.scripted import ENGINE, scripted_board
from tests.support import need_tool, tflm_hil


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with bench(scripted_board("pyocd-qemu-microbit"), tmp_path_factory.mktemp("desk")) as desk:
        yield desk


def last_step(board, folder):
    *passed, last = walk(board, RigSettings(folder))
    assert not any(step.error for step in passed)
    return last.name, str(last.error or last.found)


@contextlib.contextmanager
def line_that_answers(answer):
    """A terminal that is not joined to the chip."""
    ours, theirs = os.openpty()

    def serve():
        with contextlib.suppress(OSError):
            while os.read(ours, 4096):
                os.write(ours, answer)

    with serial.Serial(os.ttyname(theirs)):  # It turns the echo off.
        threading.Thread(target=serve, daemon=True).start()
        yield os.ttyname(theirs)
    os.close(theirs)
    os.close(ours)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("harness.backends.pyocd.rig.PyocdRig.patience", 1.0)


def test_a_sound_rig_passes_every_step_and_leaves_one_file(tmp_path):
    need_tool("qemu-system-arm")
    done = tflm_hil("doctor", "-b", "pyocd-qemu-microbit", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    steps = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("  ok")]
    assert " ".join(steps) == "image probe port identity flash greeting line counter case estimate"
    assert "2.00 instructions for each turn" in done.stdout
    assert "cycles estimated as nrf51" in done.stdout
    (file,) = tmp_path.iterdir()
    assert file.name == "doctor-pyocd-qemu-microbit.txt"
    assert all(words in file.read_text() for words in ("target: nrf51", "> HELLO", "pyocd 0."))


def test_no_probe(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: nrf52840-dk\nprobe: not-plugged-in\n")
    done = tflm_hil("doctor", "-b", "mine.yaml", "--out", "out", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (3, "error: mine failed at the step `probe`\n")
    assert "FAIL probe    looked on USB" in (tmp_path / "out" / "doctor-mine.txt").read_text()


def test_wrong_chip(desk, tmp_path):
    name, words = last_step(changed(desk.board, target="stm32f412xg"), tmp_path)
    assert name == "identity" and "wrong chip" in words


def test_a_wrong_port_stops_it_before_the_chip_is_touched(desk, tmp_path):
    desk.probe.bus.accesses.clear()
    assert last_step(changed(desk.board, port="/dev/no-such-port"), tmp_path)[0] == "port"
    assert not desk.probe.bus.accesses


@pytest.mark.parametrize(
    ("answer", "words"),
    [(b"", "the link is dead"), (b"\xf8\x80\0\xe0\x1c", "the baud rate seems wrong")],
    ids=["dead line", "wrong baud rate"],
)
def test_no_greeting(desk, tmp_path, impatient, answer, words):
    with line_that_answers(answer) as port:
        name, found = last_step(changed(desk.board, port=port), tmp_path)
    assert name == "greeting" and words in found


def test_the_runner_on_a_desktop_needs_no_counter(m4, monkeypatch):
    client = m4.link.client
    monkeypatch.setattr(client, "greeting", replace(client.greeting, chip="posix", counter=0))
    assert check_counter(m4.link, None) == (
        "not checked: the runner on a desktop counts nothing",
        None,
    )


@pytest.mark.parametrize(
    ("reading", "words"),
    [("7", "the counter is stopped"), ("__real_hil_port_counter_read() / 2", "wrong rate: 1.00")],
    ids=["stopped", "slow"],
)
def test_a_bad_counter(desk, tmp_path, reading, words):
    (source := tmp_path / "counter.c").write_text(
        "unsigned long long __real_hil_port_counter_read(void);\n"
        f"unsigned long long __wrap_hil_port_counter_read(void) {{ return {reading}; }}\n"
    )
    recipe = Recipe("nrf51", engine=ENGINE, sources=(source,))
    wrapped = replace(recipe, link_options=("-Wl,--wrap=hil_port_counter_read",))
    board = changed(desk.board, firmware=build_image(wrapped, tmp_path / "image.elf"))
    name, found = last_step(board, tmp_path)
    assert name == "counter" and words in found


def test_on_silicon_the_clock_is_checked_and_the_estimate_set_beside_the_cycles(
    desk, tmp_path, monkeypatch
):
    monkeypatch.setattr(desk.probe, "vendor_name", "Arm")
    board = changed(desk.board, firmware=None)

    def at(hertz):
        """QEMU keeps no real time, so the loop's times are given."""
        timed = (1000, 4000, 4000 / hertz)
        monkeypatch.setattr("harness.runs.doctor.measure._time_loop", lambda *_: timed)
        return last_step(board, tmp_path)

    name, found = at(8e6)
    assert name == "counter" and "does not run at 16 MHz" in found and "8 MHz by" in found
    name, found = at(16.1e6)
    assert name == "estimate" and "cycles estimated as nrf51" in found and "measured (" in found
