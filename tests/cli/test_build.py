import pytest
from typer.testing import CliRunner

from harness.cli.main import application
from harness.core.errors import InputError
from harness.toolchain.elf import read_image
from harness.toolchain.recipe import Recipe, source_digest
from tests.support import need_tool, shared_model, tflm_library
from tests.toolchain.small import firmware_tree, write


def build(*arguments):
    return CliRunner().invoke(
        application(), ["build", *map(str, arguments)], catch_exceptions=False
    )


def test_without_tflm_it_links_the_built_in_engine_and_says_so(tmp_path):
    need_tool("arm-none-eabi-gcc")
    done = build("-b", "qemu-m4", "-o", tmp_path / "new" / "m4.elf")
    assert done.exit_code == 0
    assert "builtin, which is not TFLM" in done.output
    image = read_image(tmp_path / "new" / "m4.elf")
    assert image.source_digest == source_digest(Recipe("mps2-an386"))


def test_include_names_a_folder_of_headers_for_the_sources(tmp_path, monkeypatch):
    need_tool("arm-none-eabi-gcc")
    monkeypatch.chdir(tmp_path)
    tree = firmware_tree(tmp_path / "firmware")  # The shipped one takes far longer to compile.
    monkeypatch.setattr("harness.cli.build._bare_recipe", lambda board: Recipe("tiny", tree))
    header = '__asm__(".global from_header; .set from_header, 42");\n'
    write(tmp_path, {"mine.c": "#include <mine.h>\n", "my headers/mine.h": header})
    flags = ["-b", "qemu-m4", "--source", "mine.c", "-o", "mine.elf"]
    with pytest.raises(InputError, match="Add the folder of that header with --include"):
        build(*flags)
    assert build(*flags, "--include", "my headers").exit_code == 0
    assert read_image(tmp_path / "mine.elf").symbols["from_header"].address == 42


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("-b host", "no firmware to build for host"),
        ("-b qemu-m4 --tuned", "--tuned needs --tflm"),
        ("-b qemu-m4 --tflm-lib x.a", "--tflm-lib needs --tflm"),
        ("-b qemu-m4 --ops-from x.tflite", "--ops-from needs --tflm"),
        ("-b qemu-m4 --tflm . --ops-from x.tflite", "x.tflite: no such file"),
        ("-b qemu-m4 --source out.c", "out.c does not exist"),
        ("-b qemu-m4 --include absent", "the folder absent does not exist"),
        ("-b qemu-m4 --resolver mine", "--resolver needs --tflm"),
        ("-b qemu-m4 --tflm . --resolver mine", "--resolver needs a --source"),
        ("-b qemu-m4 --tflm . --source a.c --resolver mine --tuned", "both choose the kernels"),
        ("-b qemu-m4 --cflags -O3", "--cflags needs a --source"),
        ("-b qemu-m4 --source a.c --cflags '-O3", "cannot split --cflags"),
        ("-b qemu-m4 --flash-model x.tflite", "x.tflite: no such file"),
    ],
)
def test_flags_that_cannot_work_are_refused(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=words):
        build(*arguments.split(), "-o", "out.c")
    assert not list(tmp_path.iterdir())


def test_ops_from_links_only_what_a_model_needs(tmp_path):
    root, library = tflm_library()
    flags = ["--tflm", root, "--tflm-lib", library, "--ops-from", shared_model("kws.tflite")]
    done = build("-b", "nrf52840-dk", *flags, "-o", tmp_path / "kws.elf")
    assert "; 6 operators" in done.output
    symbols = " ".join(read_image(tmp_path / "kws.elf").symbols)
    assert "Register_CONV_2D" in symbols
    assert "Register_TRANSPOSE_CONV" not in symbols
