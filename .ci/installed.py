"""Try the package as a user gets it: installed in a fresh environment, away from the checkout.

By default that is a wheel, built from the sdist. With `--git` it is the last commit, by its URL.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str | Path, cwd: Path) -> None:
    print("+", shlex.join(map(str, command)), flush=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(command, cwd=cwd, env=environment, check=True)


def readme_commands() -> list[list[str]]:
    """The `tflm-hil` lines of the README's transcripts."""
    lines = re.findall(r"^\$ (tflm-hil .*)$", (ROOT / "README.md").read_text(), re.MULTILINE)
    if not lines:
        sys.exit("the README has no transcript to try")
    return [shlex.split(line) for line in lines]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "--git" in sys.argv:
            package = f"git+{ROOT.as_uri()}"
        else:
            run(sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT, cwd=folder)
            package = str(next((folder / "dist").glob("*.whl")))
        run(sys.executable, "-m", "venv", "env", cwd=folder)
        tools = folder / "env" / "bin"
        run(tools / "pip", "install", "--quiet", package, cwd=folder)
        examples = shutil.copytree(ROOT / "examples", folder / "examples")

        run(tools / "tflm-hil", "run", cwd=folder)
        run(tools / "tflm-hil", "build", "-b", "qemu-m4", "-o", "m4.elf", cwd=folder)
        run(tools / "tflm-hil", "run", "--firmware", "m4.elf", "-k", "resize", cwd=folder)
        run(tools / "tflm-hil", "run", "--matrix", "matrix.yaml", cwd=examples)
        run(tools / "pytest", cwd=examples)
        for program, *arguments in readme_commands():
            run(tools / program, *arguments, cwd=folder)


if __name__ == "__main__":
    main()
