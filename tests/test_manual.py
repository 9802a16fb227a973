"""The transcript that opens each page is what its commands print. `...` stands for any text."""

import re
import shlex
import shutil

import pytest

from tests.support import ROOT, need_tool, tflm_hil

PAGES = {
    "README.md": [],
    "docs/check-my-model.md": [],
    "docs/choose-a-chip.md": [],
    "docs/sign-off.md": [],
    "docs/ship.md": [],
    "docs/qualify.md": [],
    "docs/real-board.md": ["qemu-system-arm"],
    "docs/lab.md": [],
}


def opening_commands(page):
    """Each command of the first transcript, with the output that is shown for it."""
    transcript = (ROOT / page).read_text("utf-8").split("```console\n")[1].split("```")[0]
    joined = transcript.replace("\\\n", "")
    return re.findall(r"^\$ (tflm-hil|cd) (.*)\n((?:(?!\$ ).*\n)*)", joined, re.MULTILINE)


def shows(shown, printed):
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
    return re.fullmatch(pattern, " ".join(printed.split())) is not None


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_a_page_opens_with_what_its_commands_print(page, tmp_path):
    for tool in PAGES[page]:
        need_tool(tool)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    commands, folder = opening_commands(page), tmp_path
    assert "tflm-hil" in [program for program, *_ in commands]
    for program, command, shown in commands:
        if program == "cd":
            folder /= command
            continue
        done = tflm_hil(*shlex.split(command), cwd=folder, env={"COLUMNS": "100"})
        assert done.returncode == (1 if "FAILED" in shown else 0), done.stdout + done.stderr
        assert shows(shown, done.stdout), f"{page} is stale. `{command}` prints:\n{done.stdout}"


def test_the_sign_off_page_shows_the_example_s_file():
    example = (ROOT / "examples/digits/sign-off.yaml").read_text("utf-8")
    assert f"```yaml\n{example}```" in (ROOT / "docs/sign-off.md").read_text("utf-8")
