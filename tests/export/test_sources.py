"""What needs no TFLM: the sources compile, link together, and compute as the reference does."""

import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from harness.backends.device import DeviceInfo
from harness.cases.model import model_case
from harness.cases.readers.modelfile import read_model
from harness.cli.export_c import check_kernels
from harness.core.errors import InputError
from harness.core.shipped import FIRMWARE
from harness.costs.table import table_for
from harness.export import c_text
from harness.export.arena import predicted_arena
from harness.export.sources import ArenaSize, StoredSample, c_sources
from harness.model.graph import Graph, Operator, Quantization, Signature, Subgraph, Tensor
from harness.model.writer import write_graph
from harness.reference.interpreter import Interpreter
from tests.advice import ADVICE
from tests.support import ROOT, need_tool, shared_model, tflm_hil

WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wdouble-promotion", "-Werror"]
HOSTILE = 'a */ b??/\n#error "x"\\'
STEP = Quantization((0.0173,), (-7,))
MAIN = """
#include <cstdio>
#include "model_2_bytes.h"
#include "floats.h"
int fault; size_t bytes;
TfLiteStatus Kernel(const uint8_t *input, uint8_t *output) {
  memcpy(output, input, bytes);
  if (fault == 1) output[bytes - 2] ^= 1;
  if (fault == 3) output[0] ^= 1;
  return fault == 2 ? kTfLiteError : kTfLiteOk;
}
alignas(16) uint8_t arena[FLOATS_ARENA_SIZE + MODEL_2_BYTES_ARENA_SIZE];
int main() {
  for (fault = 0; fault < 4; fault++) {
    bytes = 6, printf("%d", model_2_bytes_self_test(arena, MODEL_2_BYTES_ARENA_SIZE));
    bytes = 24, printf("%d ", floats_self_test(arena, FLOATS_ARENA_SIZE));
  }
  printf("%d", floats_self_test(arena, FLOATS_ARENA_SIZE - 1));
}
"""


def reshape(dtype, quantization=None):
    tensors = tuple(Tensor(dtype, shape, quantization, name=HOSTILE) for shape in ((2, 3), (6,)))
    main = Subgraph(tensors, (Operator("RESHAPE", (0,), (1,)),), (0,), (1,))
    return write_graph(Graph((main,), Signature("s", (HOSTILE,), (HOSTILE,))))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    (folder / "2 Bytes.tflite").write_bytes(reshape("int8", STEP))
    (folder / "floats.tflite").write_bytes(reshape("float32"))
    done = tflm_hil("export", *folder.iterdir(), "--for", "c", "-b", "host", "--out", folder / "c")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "c"


def built_and_run(compiler, *arguments, folder, stdin=None):
    command = [need_tool(compiler), *WARNINGS, *arguments, "-lm", "-o", folder / "program"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return subprocess.run(folder / "program", input=stdin, capture_output=True, check=True).stdout


def self_tests(sources, folder):
    (folder / "main.cc").write_text(MAIN)
    flags = ["-std=c++11", "-I", sources, "-I", ROOT / "tests/export/fake_tflm"]
    return built_and_run("g++", *flags, folder / "main.cc", *sources.glob("*.cc"), folder=folder)


def test_two_models_link_and_each_self_test_tells_what_is_wrong(out, tmp_path):
    assert self_tests(out, tmp_path) == b"00 44 33 44 2"


def test_a_changed_byte_of_the_model_fails_its_self_test(out, tmp_path):
    changed = shutil.copytree(out, tmp_path / "c")
    array = changed / "floats_model.cc"
    array.write_text(array.read_text().replace("0x23, 0x65", "0x23, 0x66", 1))
    assert self_tests(changed, tmp_path).startswith(b"01 ")


def test_the_array_is_the_model_const_and_aligned(out):
    data, graph = read_model(out / "floats_model.cc")
    assert (data, graph.array_notes) == (reshape("float32"), ())


def test_the_header_is_c_and_quantizes_as_tflm_does(out, tmp_path):
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "model_2_bytes.h"
        int main(void) {
          for (float x; fread(&x, 4, 1, stdin); fwrite(&x, 4, 1, stdout))
            x = model_2_bytes_dequantize_output0(model_2_bytes_quantize_input0(x));
        }""")
    real = np.float32([*np.arange(-150, 150, 0.25) * STEP.scale, 1e6, -1e6])
    flags = ["-std=c99", "-pedantic", "-I", out, tmp_path / "main.c"]
    printed = built_and_run("gcc", *flags, folder=tmp_path, stdin=real.tobytes())
    floats, stored = Tensor("float32", real.shape), Tensor("int8", real.shape, STEP)
    operators = (Operator("QUANTIZE", (0,), (1,)), Operator("DEQUANTIZE", (1,), (2,)))
    graph = Graph((Subgraph((floats, stored, floats), operators, (0,), (2,)),))
    (wanted,) = Interpreter(graph).invoke([real])
    np.testing.assert_allclose(np.frombuffer(printed, np.float32), wanted, rtol=1e-6)


def test_the_resolver_has_exactly_the_models_operators_and_room_for_its_variables(tmp_path):
    model = shared_model("wake_word.tflite")
    done = tflm_hil("export", model, "--for", "c", "-b", "host", "--out", tmp_path)
    assert "Predicted for recent TFLM" in done.stdout
    source = (tmp_path / "wake_word.cc").read_text()
    assert source.count("resolver.Add") == 13
    assert "WAKE_WORD_OP_COUNT 13\n" in (tmp_path / "wake_word.h").read_text()
    assert "MicroResourceVariables::Create(allocator, 6)" in source


def test_nothing_is_exported_unless_every_model_passes(tmp_path):
    models = ADVICE / "stripes.tflite", ADVICE / "dense_16x8.tflite"
    done = tflm_hil("export", *models, "--for", "c", "--out", tmp_path)
    assert done.returncode == 1
    assert "nothing was exported" in done.stdout
    assert not list(tmp_path.iterdir())


def test_a_users_own_source_is_not_replaced(tmp_path):
    (tmp_path / "stripes.h").write_text("// mine")
    done = tflm_hil("export", ADVICE / "stripes.tflite", "--for", "c", "--out", tmp_path)
    assert done.returncode == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["// mine"]


def test_an_array_that_was_not_const_is_judged_as_it_is_exported(tmp_path):
    chip = "-b", "qemu-m0", "--timing", "nrf51"
    done = tflm_hil("export", ADVICE / "xxd_plain.cc", "--for", "c", *chip, "--out", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "is not const" not in done.stdout


def test_the_arena_is_predicted_for_the_core_of_each_named_board(tmp_path):
    boards = "-b", "unicorn-m0plus", "-b", "unicorn-m7"
    done = tflm_hil("export", ADVICE / "stripes.tflite", "--for", "c", *boards, "--out", tmp_path)
    assert "with CMSIS-NN on M0+, M7;" in done.stdout


def test_a_board_of_a_chip_with_no_shipped_port_gets_the_arena_of_every_core(tmp_path):
    image = json.dumps(str(FIRMWARE / "prebuilt" / "mps2-an386.elf"))
    board = tmp_path / "own.yaml"
    board.write_text(
        f"{{name: own, backend: unicorn, machine: mps2-an386, chip: mine, firmware: {image}}}"
    )
    model = ADVICE / "stripes.tflite"
    done = tflm_hil("export", model, "--for", "c", "-b", board, "--out", tmp_path / "c")
    assert done.returncode == 0
    assert "with CMSIS-NN on M0+, M3" in done.stdout


def case_of(operator):
    main = Subgraph((Tensor("float32", (2,)),) * 2, (operator,), (0,), (1,))
    return model_case(write_graph(Graph((main,))), name="m")


@pytest.mark.parametrize("kernels", ["tuned", "own:SPACE_TO_DEPTH"])
def test_a_pass_with_other_kernels_than_the_resolvers_is_refused(kernels):
    info = DeviceInfo("tflm", "", ("cmsis-nn", "own:HALVE", kernels), None, "double")
    check_kernels(case_of(Operator("RELU", (0,), (1,))), info)
    with pytest.raises(InputError, match="other kernels for SPACE_TO_DEPTH"):
        check_kernels(case_of(Operator("SPACE_TO_DEPTH", (0,), (1,))), info)


def test_the_user_adds_a_custom_operator():
    case, values = case_of(Operator("HALVE", (0,), (1,), is_custom=True)), [np.float32([1, 2])]
    check_kernels(case, DeviceInfo("tflm", "", ("own:HALVE",), None, "double"))
    made = c_sources(case, [StoredSample(values, values, [0])], ArenaSize(1024, ""))
    assert "M_OP_COUNT 1\n" in made["m.h"]
    assert "for: HALVE.\nTfLiteStatus m_add_custom_operators(" in made["m.h"]
    assert "return m_add_custom_operators(resolver);" in made["m.cc"]


def test_of_two_tables_for_one_core_the_larger_arena_is_declared():
    case, shipped = case_of(Operator("RELU", (0,), (1,))), table_for("cortex-m4")
    own = replace(shipped, library="a fork", arena_base=shipped.arena_base + 1600)
    both = predicted_arena(case, [own, shipped])
    assert both.bytes == predicted_arena(case, [shipped]).bytes + 1600
    assert both.origin.startswith("Predicted for a fork and recent TFLM with CMSIS-NN on M4;")


def test_rtol_widens_the_self_test_by_a_share_of_the_peak(tmp_path):
    (tmp_path / "floats.tflite").write_bytes(reshape("float32"))
    np.save(tmp_path / "x.npy", np.float32([[1, -8, 3], [4, 5, 6]]))
    line = ["export", "floats.tflite", "--for", "c", "-b", "host", "--input", "x.npy", "--out", "c"]
    done = tflm_hil(*line, "--rtol", "0.25", "--atol", "0.5", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[1] = {\n    {2.5f},\n}" in (tmp_path / "c" / "floats_self_test.cc").read_text()


def test_any_name_gives_an_identifier_that_hides_no_header():
    names = ["My Model-v2.1", "3d", "math", "模型", "модель", "", "x" * 99, "x" * 98, HOSTILE]
    made = [c_text.identifier(name) for name in names]
    assert made[:3] == ["my_model_v2_1", "model_3d", "model_math"]
    assert all(name.isidentifier() and name.isascii() for name in made)
    assert len(set(made)) == len(names)


def test_an_export_checked_on_the_host_alone_names_a_bug_of_cmsis_nn(tmp_path, upstream):
    model = shared_model("mnist_lstm.tflite")
    done = tflm_hil("export", model, "--for", "c", "-b", "host", "--out", tmp_path)
    assert done.returncode == 0 and "cmsis-lstm-forgets-state" in done.stdout
