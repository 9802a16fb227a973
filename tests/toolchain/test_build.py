import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from harness.core.errors import InputError
from harness.toolchain.build import build_image
from harness.toolchain.elf import read_image
from harness.toolchain.failures import DoesNotFit
from harness.toolchain.recipe import Recipe, source_digest
from tests.support import need_tool
from tests.toolchain.small import ENGINE, M4, archive, firmware_tree, write


@pytest.fixture
def recipe(tools, tmp_path):
    return Recipe("tiny", firmware_tree(tmp_path / "my firmware"))


def built_value(recipe, output):
    return int.from_bytes(read_image(build_image(recipe, output)).segments[-1].data[-4:], "little")


def test_an_image_is_the_same_wherever_it_is_built(recipe, tmp_path):
    images = []
    for place in (tmp_path / "here", tmp_path / "some" / "other place"):
        write(place, {"mine/name.c": "const char *name = __FILE__;"})
        moved = Recipe(
            "tiny",
            firmware_tree(place / "firmware"),
            sources=(place / "mine/name.c",),
            link_options=("-Wl,-u,name",),
        )
        images.append(build_image(moved, place / "image.elf").read_bytes())
    assert images[0] == images[1]
    assert b"mine/name.c" in images[0]
    assert str(tmp_path).encode() not in images[0]


def test_a_build_leaves_the_source_tree_alone(recipe, tmp_path):
    before = sorted(recipe.firmware.rglob("*"))
    build_image(recipe, tmp_path / "image.elf")
    assert sorted(recipe.firmware.rglob("*")) == before


def test_a_repeat_compiles_only_what_changed(recipe, tmp_path):
    def dates():
        return {path.name: path.stat().st_mtime_ns for path in tmp_path.rglob("*.c.obj")}

    build_image(recipe, tmp_path / "image.elf")
    before = dates()
    write(recipe.engine_folder, {"value.h": "#define VALUE 7\n"})
    assert built_value(recipe, tmp_path / "image.elf") == 7
    assert [name for name, date in dates().items() if date != before[name]] == ["engine.c.obj"]


def test_new_contents_under_an_old_date_are_built(recipe, tmp_path):
    build_image(recipe, tmp_path / "image.elf")
    write(recipe.engine_folder, {"value.h": "#define VALUE 7\n"})
    os.utime(recipe.engine_folder / "value.h", (1, 1))
    assert built_value(recipe, tmp_path / "image.elf") == 7


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("includes", "<tensorflow/lite/a.h>"),
        ("system_includes", "HIL_TFLM(a.h)"),
        ("aliases", '"sdk/tensorflow/lite/a.h"'),
    ],
)
def test_a_header_outside_the_firmware_is_read_anew_under_an_old_date(recipe, tmp_path, key, name):
    """As when another release of TFLM is unpacked over the last."""
    headers = write(tmp_path / "headers", {"tensorflow/lite/a.h": "#define VALUE 6\n"})
    macro = "#define HIL_TFLM(path) <tensorflow/lite/path>\n"
    write(recipe.engine_folder, {"value.h": f"{macro}#include {name}\n"})
    recipe = replace(recipe, **{key: {"sdk": headers} if key == "aliases" else (headers,)})
    assert built_value(recipe, tmp_path / "image.elf") == 6
    write(headers, {"tensorflow/lite/a.h": "#define VALUE 7\n"})
    os.utime(headers / "tensorflow/lite/a.h", (1, 1))
    assert built_value(recipe, tmp_path / "image.elf") == 7


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize(
    "include", ['#include "mine.h"', '#define NAME "mine.h"\n#include NAME'], ids=["plain", "macro"]
)
def test_a_header_that_only_the_compiler_finds_is_read_anew_under_an_old_date(
    recipe, tools, tmp_path, monkeypatch, generator, include
):
    need_tool("ninja" if generator == "Ninja" else "make")
    chosen = replace(tools, generator=generator)
    monkeypatch.setattr("harness.toolchain.build.find_tools", lambda _: chosen)
    headers = tmp_path / "my headers"
    source = write(tmp_path / "mine", {"mine.c": f"{include}\n"}) / "mine.c"
    recipe = replace(recipe, sources=(source,), source_options=(f"-I{headers}",))
    for value in (6, 7):
        write(headers, {"mine.h": f'__asm__(".global mine; .set mine, {value}");\n'})
        os.utime(headers / "mine.h", (1, 1))
        image = read_image(build_image(recipe, tmp_path / "image.elf"))
        assert image.symbols["mine"].address == value


def test_builds_side_by_side_each_give_their_own_image(recipe, tmp_path):
    def build(job):
        return built_value(
            replace(recipe, defines=(f"VALUE=({job % 2} + 1)",)), tmp_path / f"{job}"
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(build, range(4))) == [1, 2, 1, 2]


def test_make_serves_where_ninja_is_absent(recipe, tmp_path, monkeypatch):
    need_tool("make")
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "ninja" else which(name))
    assert built_value(recipe, tmp_path / "image.elf") == 0x11111111
    assert list(tmp_path.glob("cache/build/*/Makefile"))


def test_flags_meant_for_the_host_stay_out(recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-march=native")
    monkeypatch.setenv("LDFLAGS", "-lnothing")
    assert built_value(recipe, tmp_path / "image.elf") == 0x11111111


def test_the_digest_follows_only_the_sources_of_the_image(recipe, tmp_path):
    stored = read_image(build_image(recipe, tmp_path / "image.elf")).source_digest
    write(recipe.firmware, {"ports/other/start.c": "", "engines/tflm/engine.cc": ""})
    assert source_digest(recipe) == stored
    digests = {stored}
    for name in ("engines/builtin/value.h", "ports/tiny/memory.ld", "kernels/new/added.c"):
        write(recipe.firmware, {name: "/* changed */"})
        digests.add(source_digest(recipe))
    assert len(digests) == 4


def test_a_compile_error_shows_its_line_and_keeps_the_old_image(recipe, tmp_path):
    write(tmp_path, {"image.elf": "old", "mine.c": "\nint broken = ;\n"})
    with pytest.raises(InputError, match=r"mine\.c:2:\d+: error") as raised:
        build_image(replace(recipe, sources=(tmp_path / "mine.c",)), tmp_path / "image.elf")
    assert "-mthumb" not in str(raised.value)
    assert (tmp_path / "image.elf").read_text() == "old"


def test_warnings_fail_our_files_and_not_a_users(recipe, tmp_path):
    unused = "int sloppy(int unused) { return 0; }\n"
    mine = replace(recipe, sources=(write(tmp_path, {"mine.c": unused}) / "mine.c",))
    build_image(mine, tmp_path / "image.elf")
    write(recipe.engine_folder, {"engine.c": ENGINE + unused.replace("sloppy", "ours")})
    with pytest.raises(InputError, match="unused"):
        build_image(mine, tmp_path / "image.elf")


def test_an_image_that_is_too_large_says_by_how_much(recipe, tmp_path):
    write(recipe.engine_folder, {"big.c": "const char big[6000] = {1};"})
    with pytest.raises(DoesNotFit, match=r"does not fit tiny: it is 1,9\d\d bytes over FLASH"):
        build_image(replace(recipe, link_options=("-Wl,-u,big",)), tmp_path / "image.elf")


def test_missing_tools_are_named_with_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.platform", "linux")
    with pytest.raises(InputError, match="arm-none-eabi-gcc, cmake, ninja") as raised:
        build_image(Recipe("mps2-an386"), tmp_path / "image.elf")
    assert "apt-get install cmake" in raised.value.hint


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"chip": "z80"}, "no port for the chip 'z80'\nChips: tiny"),
        ({"defines": ("-O3",)}, "cannot define '-O3'"),
        ({"sources": ("absent.c",)}, "absent.c does not exist"),
        ({"sources": ("CMakeLists.txt",)}, "is not a C, C.. or assembly source"),
        ({"includes": ("absent",)}, "absent does not exist"),
    ],
)
def test_a_bad_recipe_is_refused_by_name(recipe, tmp_path, changes, words):
    for key in changes.keys() & {"sources", "includes"}:
        changes = {key: tuple(recipe.firmware / name for name in changes[key])}
    with pytest.raises(InputError, match=words):
        build_image(replace(recipe, **changes), tmp_path / "image.elf")


def test_a_port_may_lie_elsewhere_and_take_its_core_from_the_recipe(recipe, tmp_path):
    port = shutil.move(recipe.firmware / "ports" / "tiny", tmp_path / "my port")
    moved = replace(
        recipe, port=port, cpu="cortex-m0", float_abi="soft", defines=("VALUE=__ARM_ARCH",)
    )
    assert built_value(moved, tmp_path / "image.elf") == 6


def test_another_library_is_linked_and_nothing_is_compiled_again(recipe, tmp_path):
    def linked(name, function):
        library = archive(tmp_path / name, M4, {function: []})
        subprocess.run(["arm-none-eabi-ranlib", library], check=True)
        os.utime(library, (1, 1))
        wanted = ("-Wl,-u,one", "-Wl,-u,two")
        image = build_image(replace(recipe, libraries=(library,), link_options=wanted), output)
        symbols = read_image(image).symbols
        return {name for name in ("one", "two") if name in symbols and symbols[name].size}

    def dates():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.c.obj")}

    output = tmp_path / "image.elf"
    assert linked("a.a", "one") == {"one"}
    before = dates()
    assert linked("b.a", "two") == {"two"}
    (tmp_path / "b.a").unlink()
    assert linked("b.a", "one") == {"one"}
    assert dates() == before


def test_a_users_flags_come_last_and_reach_only_their_files(recipe, tmp_path):
    mine = "#if !defined(__OPTIMIZE_SIZE__) || VALUE != 5\n#error\n#endif\n"
    sources = (write(tmp_path, {"mine.c": mine}) / "mine.c",)
    flagged = replace(recipe, sources=sources, source_options=("-Os", "-DVALUE=5"))
    assert built_value(flagged, tmp_path / "image.elf") == 0x11111111


def test_an_error_in_tflms_headers_names_the_macros_that_they_test(recipe, tmp_path):
    header = "#ifndef UTIL_H_\n#ifndef VENDOR_SDK\nint broken = ;\n#endif\n#endif\n"
    write(tmp_path, {"tensorflow/lite/util.h": header, "a.c": '#include "tensorflow/lite/util.h"'})
    with pytest.raises(InputError, match=r"--define .* util.h tests VENDOR_SDK\.$"):
        build_image(replace(recipe, sources=(tmp_path / "a.c",)), tmp_path / "image.elf")
