"""`tflm-hil init`, and its CMake library in a project outside the checkout."""

import contextlib
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness.backends.process import spawn, stop
from harness.boards.board import find_board
from harness.core.errors import InputError
from harness.core.shipped import VECTORS
from harness.toolchain.project import project_files, write_project
from harness.toolchain.tflm.methods import METHODS
from harness.toolchain.tflm.tree import open_tree
from tests.support import UPSCALER, need_tool, results_in, shared_model, tflm_hil, tflm_library

KINDS = ["cmake", "zephyr", "esp-idf", "arduino", "cube"]
PROJECT = """\
cmake_minimum_required(VERSION 3.16)
project(mine C)
add_compile_options(-Wall -Wextra -Werror)
add_subdirectory(hil)
target_compile_options(tflm_hil PRIVATE -O0)
add_executable(app app.c)
target_link_libraries(app PRIVATE tflm_hil)
"""


@contextlib.contextmanager
def serving(program, folder):
    child = spawn([program], cwd=folder, stdout=subprocess.PIPE)
    try:
        assert b"tflm-hil.pty" in child.stdout.readline()
        yield child
    finally:
        stop(child)
        child.stdout.close()


def test_the_cmake_library_passes_vectors_over_a_pseudo_terminal(tmp_path):
    need_tool("gcc")
    assert tflm_hil("init", "hil", "--flash-model", UPSCALER, cwd=tmp_path).returncode == 0
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / "app.c").write_text('#include "tflm_hil.h"\nint main(void) { tflm_hil_serve(); }\n')
    for words in (["-B", "build"], ["--build", "build", "--target", "app"]):
        subprocess.run([need_tool("cmake"), *words], cwd=tmp_path, check=True)
    vectors = [VECTORS / f"{name}.yaml" for name in ("conv_2d", "resize_bilinear", "split_v")]
    vectors.append(UPSCALER)
    with serving(tmp_path / "build" / "app", tmp_path):
        locks = {"TFLM_HIL_LOCK_DIR": str(tmp_path / "locks")}
        done = tflm_hil(
            "run", *vectors, "-b", "hil/board.yaml", "--out", "out", cwd=tmp_path, env=locks
        )
    assert done.returncode == 0, done.stdout + done.stderr
    results = results_in(tmp_path / "out")
    assert {result["engine"] for result in results} == {"builtin"}
    assert Counter(result["status"] for result in results)["passed"] > 200
    assert [result["case"] for result in results if result["model_in"] == "flash"] == ["upscaler"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_whole_and_has_a_board(kind, tmp_path):
    files = project_files(kind, "hil")
    write_project(tmp_path, files)
    assert find_board(tmp_path / "board.yaml").backend == "serial"
    assert not [name for name, text in files.items() if re.search("@[A-Z_]+@", text)]
    ours = {name.rpartition("/")[2] for name in files}
    for name, text in files.items():
        for header in re.findall(r'^#include "([^"]+)"', text, re.MULTILINE):
            if header.rpartition("/")[2] in ours and not name.endswith(".md"):
                assert ((tmp_path / name).parent / header).is_file(), f"{name} misses {header}"


def test_a_second_call_renews_the_resolver_and_keeps_what_the_user_changed(tmp_path):
    def methods():
        return re.findall(r"ADD\((Add\w+)", (tmp_path / "engines/tflm/tflm_build.h").read_text())

    write_project(tmp_path, project_files("cmake", "hil"))
    assert {"AddConv2D", "AddRfft"} < set(methods())
    for name in ("board.yaml", "port_mcu.c"):
        (tmp_path / name).write_text("mine")
    done = tflm_hil("init", tmp_path, "--for", "Cube", "--ops-from", UPSCALER)
    assert "you have changed board.yaml" in done.stdout
    assert "AddResizeBilinear" in methods() and "AddRfft" not in methods()
    assert {(tmp_path / name).read_text() for name in ("board.yaml", "port_mcu.c")} == {"mine"}
    assert not (tmp_path / "port_posix.c").exists()


@pytest.mark.parametrize("name", ["a b", "1st", "x()\n#error", "a::", "é"])
def test_a_resolver_must_be_the_name_of_a_function(name):
    with pytest.raises(InputError, match=r"not the name of a C\+\+ function"):
        project_files("cmake", "hil", resolver=name)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("mine")
    with pytest.raises(InputError, match="is not empty"):
        write_project(tmp_path, project_files("cmake", "hil"))
    assert [path.name for path in tmp_path.iterdir()] == ["CMakeLists.txt"]


def test_every_method_of_a_real_resolver_is_known():
    methods = open_tree(tflm_library()[0]).methods
    assert {method.operator: method.name for method in methods}.items() <= METHODS.items()


def test_an_application_runs_its_exported_model_from_flash_with_its_own_resolver(tmp_path):
    root, library = tflm_library()
    vww, lstm = shared_model("vww.tflite"), shared_model("mnist_lstm.tflite")
    shutil.copytree(Path(__file__).with_name("bare_application"), tmp_path, dirs_exist_ok=True)
    exported = tflm_hil("export", vww, "--for", "c", "--out", "model", cwd=tmp_path)
    assert exported.returncode == 0, exported.stdout + exported.stderr
    ships = ("--resolver", "vww_resolver", "--flash-model", "vww_model")
    assert tflm_hil("init", "hil", *ships, cwd=tmp_path).returncode == 0
    includes = ";".join(map(str, open_tree(root).includes))
    settings = [f"-DTFLM_INCLUDES={includes}", f"-DTFLM_LIB={library}"]
    for words in (["-B", "build", *settings], ["--build", "build"]):
        subprocess.run([need_tool("cmake"), *words], cwd=tmp_path, check=True)
    image = ("-b", "qemu-m4", "--firmware", "build/app.elf")
    done = tflm_hil("run", vww, lstm, *image, "--samples", "1", "--out", "out", cwd=tmp_path)
    runs, lacks = results_in(tmp_path / "out")
    assert (runs["status"], runs["model_in"]) == ("passed", "flash"), done.stdout
    assert lacks["status"] == "failed"
    assert "the resolver of vww_resolver() lacks UNIDIRECTIONAL_SEQUENCE_LSTM" in lacks["detail"]
