"""A replay names one board, and must not be refused for flags that were meant for the others."""

import shlex
from pathlib import Path

import pytest

from harness.checks.result import Result
from harness.runs.options import RunOptions
from harness.runs.replay import with_replay
from harness.runs.selection import select

BOARDS = ["host", "qemu-m4", "renode-nrf52840"]


def replayed_flags(board, given, **facts):
    options = RunOptions.parse({"boards": BOARDS, **given})
    failed = Result(board, "tflm", "x", (), "failed", **facts)
    words = shlex.split(with_replay(failed, [Path("v")], options, select(options)).replay)
    assert words[:5] + words[-2:] == ["tflm-hil", "run", "v", "-b", board, "-k", "x"]
    return " ".join(words[5:-2])


@pytest.mark.parametrize(
    ("board", "flags"),
    [
        ("host", "--seed 3"),
        ("qemu-m4", "--seed 3 --timing stm32l4r5 --clock 64MHz --model-in ram --serial-only"),
        ("renode-nrf52840", "--seed 3 --clock 64MHz --model-in ram --serial-only"),
    ],
)
def test_a_replay_has_only_the_flags_that_its_board_takes(board, flags):
    given = {"seed": "3", "timing": "stm32l4r5", "clock": "64MHz", "model_in": "ram"}
    assert replayed_flags(board, given | {"serial_only": True}) == flags


def test_a_replay_has_the_baseline_only_where_that_failed_the_case():
    given = {"baseline": "b.json", "allowance": "2%"}
    assert replayed_flags("host", given) == ""
    assert (
        replayed_flags("qemu-m4", given, change="regressed") == "--baseline b.json --allowance 2%"
    )
