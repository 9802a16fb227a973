"""Rebuild the shipped images: `python -m harness.toolchain.prebuilt [CHIP...]`."""

import sys

from harness.core.errors import InputError
from harness.core.shipped import prebuilt_image
from harness.toolchain.build import build_image
from harness.toolchain.recipe import Recipe, chips


def main(names: list[str]) -> int:
    status = 0
    for chip in names or chips():
        try:
            image = build_image(Recipe(chip), prebuilt_image(chip))
        except InputError as error:
            print(error, file=sys.stderr)
            status = 2
        else:
            print(f"{image.name}: {image.stat().st_size:,} bytes")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
