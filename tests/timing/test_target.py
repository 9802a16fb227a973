import re

import pytest

from harness.boards.board import find_board
from harness.boards.timing import timing_names
from harness.core.errors import InputError
from harness.runs.timing import with_timing
from harness.timing.target import timing_target


@pytest.mark.parametrize("name", timing_names())
def test_each_shipped_timing_loads_and_names_its_source(name):
    assert len(timing_target(name).core.source) > 40


@pytest.mark.parametrize(
    ("board", "timing", "why"),
    [
        ("qemu-m4", "stm32g0b1", "it is Armv7E-M code, and a Cortex-M0[+] is Armv6-M"),
        ("qemu-m33", "stm32f746", "it is Armv8-M code"),
        ("qemu-m55", "stm32u575", "it is Armv8.1-M code"),
        ("qemu-m4", "stm32l4r", "unknown timing 'stm32l4r'"),
        ("qemu-m4", "stm32f407", "give its core, such as cortex-m4, or a timing file"),
        ("host", "stm32l4r5", "this run has no such board"),
    ],
)
def test_a_timing_that_cannot_serve_is_refused(board, timing, why):
    with pytest.raises(InputError, match=why):
        with_timing([find_board(board)], timing, None)


def test_a_newer_core_runs_older_code_and_other_boards_are_left_alone():
    boards = [find_board(name) for name in ("qemu-m0", "qemu-m4", "host")]
    timed = with_timing(boards, "STM32U575", 80_000_000)
    assert [(getattr(b, "timing", None), b.clock) for b in timed] == [
        ("stm32u575", 80_000_000)
    ] * 2 + [(None, None)]


def test_a_clock_above_the_chip_s_is_refused():
    with pytest.raises(InputError, match="up to 120 MHz, not 121"):
        timing_target("stm32l4r5", 121_000_000)


def test_a_clock_without_its_unit_is_refused():
    with pytest.raises(InputError, match=r"(?s)a clock of 80 Hz.*80MHz"):
        timing_target("stm32l4r5", 80)


@pytest.mark.parametrize("timing", ["stm32g0b1", "cortex-m3", "stm32l4r5", "stm32u575"])
def test_the_board_that_a_refusal_suggests_can_be_priced(timing):
    with pytest.raises(InputError) as refusal:
        with_timing([find_board("qemu-m55")], timing, None)
    suggested = find_board(re.search(r"-b ([\w-]+)", refusal.value.hint)[1])
    assert with_timing([suggested], timing, None)[0].timing == timing


def test_a_board_finds_its_timing_file_beside_it(tmp_path):
    (tmp_path / "chip.yaml").write_text("core: Cortex-M4\nfpu: none\nclock: 48MHz\n")
    (tmp_path / "board.yaml").write_text("extends: qemu-m3\ntiming: chip.yaml\n")
    (board,) = with_timing([find_board(tmp_path / "board.yaml")], None, None)
    assert timing_target(board.timing).clock_hz == 48_000_000
    with pytest.raises(InputError, match=r"chip could not run mps2-an386\.elf: it needs an FPU"):
        with_timing([find_board("qemu-m4")], board.timing, None)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("core: cortex-m5", "unknown core 'cortex-m5'"),
        ("core: cortex-m4\nflash_access: {wait_states: 1, line: 8}", "needs `clock`"),
        ("core: cortex-m4\nclock: 1MHz\nflash_access: {wait_states: 1, line: 0}", "line"),
        (
            "core: cortex-m4\nclock: 1MHz\n"
            "flash_access: {wait_states: 1, line: 16, code_cache: {size: 16, ways: 2}}",
            "no whole number of lines",
        ),
        (
            "core: cortex-m4\nclock: 90MHz\nflash_access: {wait_states: {30MHz: 0}, line: 8}",
            "no wait states for 90 MHz",
        ),
    ],
)
def test_a_wrong_timing_file_is_refused(tmp_path, text, why):
    (path := tmp_path / "chip.yaml").write_text(text)
    with pytest.raises(InputError, match=why):
        timing_target(str(path))
