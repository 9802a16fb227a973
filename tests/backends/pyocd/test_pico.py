"""The RP2040's image on rp2040js. The RP2350's runs on no emulator, so it is only looked at."""

import struct

import pytest

from harness.backends.pyocd.backup import backup_folder
from harness.backends.pyocd.identity import WrongChip
from harness.backends.pyocd.restore import restore
from harness.cases.load import load_cases
from harness.core import shipped
from harness.toolchain.elf import read_image
from tests.backends.emulated_chips import changed, running
from tests.backends.emulated_chips import private_locks as private_locks
from tests.backends.pyocd.rp2040js.desk import pico
from tests.firmware.native import CORE_OPERATORS
from tests.judging import check


def vectors(names):
    files = [shipped.VECTORS / f"{name.lower()}.yaml" for name in names]
    return [each.build() for each in load_cases(files, 0, "")]


def test_a_pico_is_saved_flashed_run_by_its_uart_and_restored(tmp_path, monkeypatch):
    monkeypatch.setenv("TFLM_HIL_DATA", str(tmp_path / "data"))
    firmware = bytes(range(1, 256)) * 40 + b"\xff" * 200_000
    (case, *_) = vectors(["space_to_depth"])
    with pico(transport="uart", model_in="flash") as desk:
        desk.core.write(0x1000_0000, firmware.rstrip(b"\xff") + b"\xff")
        with pytest.raises(WrongChip, match="no rp2350"):
            running(changed(desk.board, target="rp2350"), tmp_path)
        with running(desk.board, tmp_path) as driver:
            result = check(driver, "pico", case)
            clock, baud = desk.core.ask("rates")
        assert result.status == "passed" and result.count > 100
        assert clock == 125_000_000 and baud == pytest.approx(115200, rel=0.001)
        (backup,) = backup_folder().glob("rp2040-on-probe-*.hex")
        restore(desk.board, backup)
        assert desk.core.flash(len(firmware)) == firmware


@pytest.mark.slow
def test_the_core_operators_pass_on_an_rp2040(tmp_path):
    with pico() as desk, running(desk.board, tmp_path) as driver:
        results = [check(driver, "pico", case) for case in vectors(CORE_OPERATORS)]
    assert [each.case for each in results if each.status != "passed"] == []
    assert len(results) > 100


def test_the_rp2350s_boot_rom_finds_its_block_and_the_vectors():
    image = read_image(shipped.prebuilt_image("rp2350"))
    start = image.segments[0]
    words = struct.unpack_from("<1024I", start.data)
    at = words.index(0xFFFFDED3)
    assert words[at + 1 : at + 5] == (0x10210142, 0x1FF, 0, 0xAB123579)
    assert (start.address, words[1]) == (0x1000_0000, image.entry)
