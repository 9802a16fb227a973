import pytest

from harness.core.shipped import FIRMWARE, prebuilt_image
from harness.toolchain.elf import read_image
from harness.toolchain.prebuilt import is_current, shipped_images
from harness.toolchain.recipe import Recipe, chips, source_files

IMAGES = shipped_images()


@pytest.mark.parametrize("name", IMAGES)
def test_the_image_is_as_new_as_its_sources(name):
    assert is_current(*IMAGES[name]), f"rebuild it: python -m harness.toolchain.prebuilt {name}"


def test_an_image_of_other_sources_is_out_of_date():
    assert not is_current(Recipe("nrf51"), prebuilt_image("nrf52840"))


@pytest.mark.parametrize("chip", chips())
def test_the_digest_covers_every_file_that_left_code_in_the_image(chip):
    compiled = read_image(prebuilt_image(chip)).lines.files
    ours = {name for name in compiled if name.startswith("firmware/")}
    digested = {path.relative_to(FIRMWARE.parent).as_posix() for path in source_files(Recipe(chip))}
    assert "firmware/runner/hil_runner.c" in ours
    assert ours <= digested
    assert not [name for name in compiled if str(FIRMWARE) in name]


def test_every_image_is_small_and_has_a_port():
    images = {path: path.stat().st_size for path in FIRMWARE.glob("prebuilt/*")}
    assert set(images) == {path for _, path in IMAGES.values()}
    assert max(images.values()) < 400_000  # with symbols and a line table; half of it is code
