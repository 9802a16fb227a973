"""Build folders in the user's cache: one for each recipe, held by one build at a time."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.core import cache
from harness.core.errors import InputError
from harness.core.file_lock import FileLock, Timeout
from harness.toolchain.recipe import file_digest

_KEPT = 64
_INPUTS = "inputs.json"


@contextmanager
def workspace(key: str) -> Iterator[Path]:
    """The folder for `key`, as the last build of that key left it."""
    root = cache.folder() / "build"
    folder = root / hashlib.sha256(key.encode()).hexdigest()[:16]
    try:
        root.mkdir(parents=True, exist_ok=True)
        held = FileLock(folder.with_suffix(".lock")).acquire()
    except OSError as error:
        raise InputError(
            f"cannot build in {root}: {error.strerror}",
            "Set TFLM_HIL_CACHE to a folder that you can write to.",
        ) from error
    with held:
        if not folder.exists():
            _drop_oldest(root)
            folder.mkdir()
        os.utime(folder)
        yield folder


def _drop_oldest(root: Path) -> None:
    # Another build may be dropping the same folders.
    with suppress(FileNotFoundError):
        folders = sorted(filter(Path.is_dir, root.iterdir()), key=lambda path: path.stat().st_mtime)
        for folder in folders[:-_KEPT]:
            with suppress(Timeout), FileLock(folder.with_suffix(".lock"), timeout=0):
                shutil.rmtree(folder, ignore_errors=True)


def has_backdated_changes(folder: Path, inputs: Iterable[Path]) -> bool:
    """Whether an input has new contents under a date that make and ninja take for old.

    Unpacking a wheel or an archive does that, and the image would keep the old code.
    """
    record, image = folder / _INPUTS, folder / "image.elf"
    before = _recorded(record)
    paths = {*inputs, *filter(Path.is_file, map(Path, before))}
    now = {str(path): file_digest(path) for path in paths}
    built = max((path.stat().st_mtime for path in (image, record) if path.exists()), default=0)
    is_backdated = any(
        before.get(name) != digest and Path(name).stat().st_mtime <= built
        for name, digest in now.items()
    )
    record.write_text(json.dumps(now), encoding="utf-8")
    return is_backdated


def record_headers(folder: Path) -> None:
    """Add to the inputs what the compiler's dependency files list.

    Only the compiler knows the header that a macro names, or that it finds through `--cflags`.
    """
    digests, names = _recorded(folder / _INPUTS), set()
    for file in folder.glob("CMakeFiles/**/*.d"):
        names.update(re.findall(r"(?:\\ |\S)+", os.fsdecode(file.read_bytes())))
    for name in names:
        path = folder / re.sub(r"\\([ #])|\$(\$)", r"\1\2", name)
        if str(path) not in digests and path.is_file():
            digests[str(path)] = file_digest(path)
    (folder / _INPUTS).write_text(json.dumps(digests), encoding="utf-8")


def _recorded(record: Path) -> dict[str, str]:
    try:
        return dict(json.loads(record.read_text(encoding="utf-8")))
    except (OSError, ValueError):
        return {}


def write_if_changed(path: Path, text: str) -> None:
    """Leaves the date of an unchanged file alone, so that nothing is rebuilt for it."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
