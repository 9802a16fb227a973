"""What a chip's flash held before we wrote to it, kept in the user's data folder.

`CHIP-N.hex` holds whole sectors. One gains a sector when a later write reaches it, and no byte in
it ever changes: other contents start the next file. A comment after its end record holds a
checksum, so that a copy can be checked on its own. `CHIP.json` says which sectors hold our own
images and models, and is written before they are, so that a kill at any moment loses nothing.
"""

import hashlib
import io
import logging
import os
import re
import struct
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from intelhex import IntelHex, IntelHexError
from platformdirs import user_data_path
from pydantic import BaseModel

from harness.backends.pyocd.flash import Block, Sector
from harness.core import atomic
from harness.core.errors import InputError
from harness.core.limits import Limit
from harness.core.reading import read_bytes
from harness.core.stored import read_json

_FILE = Limit(64 << 20, "bytes", "Check that this is a backup of a chip.")
_NAME = re.compile(r"(?P<chip>.+)-(?P<number>\d+)\.hex")
_END_OF_FILE = b":00000001FF"
_CHECKSUM_COMMENT = "# tflm-hil backup, format 1, checksum "
"""OpenOCD reads on after the end record, and takes no other mark for a comment."""
_MATCHES_FOR_EACH_STRAY = 8
_DAMAGED_HINT = "Nothing was erased. Put a sound copy in its place, or move it away."


class _Written(BaseModel):
    """A sector that we have written to, or begun to."""

    size: int
    digests: list[str]
    """Of each of our contents that it may hold."""
    unfinished: str = ""
    """What was being written, in hexadecimal, until it has been read back."""


class _State(BaseModel):
    format: int = 1
    backup: int | None = None
    """The number of the file that our writes have replaced the contents of."""
    written: dict[int, _Written] = {}
    lost: list[str] = []
    sizes: dict[str, int] = {}
    """The bytes in each file, by its name. A sector that one lacks is restored as blank."""
    checksums: list[str] = []
    """Of every file that was saved here, before and after each time that it gained sectors."""


def backup_folder() -> Path:
    chosen = os.environ.get("TFLM_HIL_DATA")
    return Path(chosen or user_data_path("tflm-hil", appauthor=False)).absolute() / "backups"


class Backups:
    """The backups of one chip. `read` gives a sector of it, or None for one that cannot be read."""

    def __init__(self, chip: str, read: Callable[[Sector], bytes | None]) -> None:
        self._chip = chip
        self._read = read
        self.latest: Path | None = None
        """The file that this has saved sectors in."""
        self._folder = backup_folder()
        self._file = self._folder / f"{chip}.json"
        self._state = _State(backup=max(self._numbers(), default=None))
        if os.path.exists(self._file):  # noqa: PTH110, as Path.exists raises for a closed folder
            hint = "Delete it. The backups beside it stay."
            self._state = read_json(self._file, _State, "record of backups", 1, hint)

    @property
    def current(self) -> Path | None:
        """The backup of what our latest writes replaced."""
        return self._path(self._state.backup) if self._state.backup in self._numbers() else None

    def due(self) -> Path | None:
        """The backup to restore, or None if we replaced nothing. A deleted one is an error."""
        if self._state.backup and not self.current:
            raise InputError(
                f"the backup {self._path(self._state.backup)} is gone",
                "Nothing was erased. Put it back, or name a copy of it.",
            )
        return self.current

    @property
    def files(self) -> list[Path]:
        return [self._path(number) for number in self._numbers()]

    @property
    def lost(self) -> list[str]:
        return self._state.lost

    @property
    def written(self) -> list[Block]:
        """Stand-ins of the right size for the sectors that we have written to."""
        return [(start, bytes(each.size)) for start, each in self._state.written.items()]

    def is_ours(self, sector: Sector, found: bytes | None) -> bool:
        written = self._state.written.get(sector.start)
        if written is None or written.size != sector.size:
            return False
        if found is None:
            return bool(written.unfinished)
        if _digest(found) in written.digests:
            return True
        unfinished = bytes.fromhex(written.unfinished)
        return bool(unfinished) and _is_part(found, unfinished, sector.erased)

    def before_writing(self, wanted: Mapping[Sector, bytes], *, restoring: bool = False) -> None:
        """Save what the sectors hold, unless it is ours, and mark them as being written."""
        found = {sector: self._read(sector) for sector in wanted}
        theirs = {}
        for sector, data in found.items():
            if self.is_ours(sector, data):
                continue
            if data is None:
                raise InputError(
                    f"the chip's flash at {sector.start:#x} cannot be read, so it cannot be saved",
                    "Nothing was erased. If nothing there is needed, erase the chip with "
                    "`pyocd erase --chip`.",
                )
            theirs[sector] = data
        if theirs:
            self._save(theirs, restoring)
        for sector, data in wanted.items():
            held = None if sector in theirs else found[sector]
            self._state.written[sector.start] = _Written(
                size=sector.size, digests=[_digest(held)] if held else [], unfinished=data.hex()
            )
        self._write_state()

    def after_writing(self, wanted: Mapping[Sector, bytes]) -> None:
        for sector, data in wanted.items():
            self._state.written[sector.start] = _Written(size=sector.size, digests=[_digest(data)])
        self._write_state()

    def after_restoring(self, file: Path | None) -> None:
        self._state.written = {}
        if file in self.files:
            self._state.backup = self._numbers()[self.files.index(file)]
        self._write_state()

    def note_loss(self, what: str) -> None:
        self._state.lost.append(what)
        self._write_state()

    def check_own(self, file: Path) -> None:
        named = _NAME.fullmatch(file.name)
        if not named:
            raise InputError(
                f"{file} is not named as a backup, so nothing says which chip it is from",
                f"This chip's are named {self._chip}-N.hex. `pyocd load` writes any other file.",
            )
        if named["chip"] != self._chip:
            raise InputError(
                f"{file} is the backup of another chip, {named['chip']}: this one is {self._chip}",
                f"Nothing was erased. This chip's are named {self._chip}-N.hex, in {self._folder}.",
            )

    def is_recorded(self, file: Path) -> bool:
        """Whether it was saved here, so that `CHIP.json` lists all that we have written since."""
        return self._is_recorded(file, _read_backup(file)[1])

    def _is_recorded(self, file: Path, checksum: str) -> bool:
        """Another computer gives its backups of this chip the same names."""
        return checksum in self._state.checksums if checksum else file.name in self._state.sizes

    def contents(self, file: Path) -> list[Block]:
        saved, checksum = _read_backup(file)
        is_recorded = self._is_recorded(file, checksum)
        held, due = _size(saved), self._state.sizes.get(file.name, 0) if is_recorded else 0
        if held < due:
            raise InputError(
                f"{file} holds only {held:,} of the {due:,} bytes that were saved in it",
                _DAMAGED_HINT,
            )
        if checksum and checksum != _checksum(saved):
            raise InputError(f"{file} no longer holds what was saved in it", _DAMAGED_HINT)
        if not checksum and not is_recorded:
            raise InputError(
                f"{file} lacks its last line, the checksum, so it may lack sectors too",
                f"{_DAMAGED_HINT} `pyocd load` writes it unchecked.",
            )
        return saved

    def _save(self, theirs: Mapping[Sector, bytes], restoring: bool) -> None:
        saved = self.contents(self.current) if self.current else []
        unsaved = {each: data for each, data in theirs.items() if each.holding(saved) != data}
        added = [(each.start, data) for each, data in unsaved.items() if data != each.blank]
        number = self._state.backup
        if restoring or not saved or any(any(map(each.overlaps, saved)) for each in unsaved):
            # The chip has been given other contents since. Of the old ones, only those that we
            # still cover are due back.
            saved = [] if restoring else self._still_covered(saved, next(iter(theirs)).erased)
            saved += [
                (each.start, data)
                for each, data in theirs.items()
                if each not in unsaved and data != each.blank
            ]
            number = max(self._numbers(), default=0) + 1
            while os.path.lexists(self._path(number)):  # The folder's listing may have failed.
                number += 1
            if not restoring:
                self._state.backup = number if added or saved else None
        elif not added:
            return
        if added or (saved and not restoring):
            text, checksum = _intel_hex([*saved, *added])
            self._write(self._path(number), f"{text}{_CHECKSUM_COMMENT}{checksum}\n")
            self._state.checksums.append(checksum)
            self.latest = self._path(number)
            self._state.sizes[self.latest.name] = _size([*saved, *added])
            logging.getLogger(__name__).warning("saved what was on the chip in %s", self.latest)

    def _still_covered(self, saved: list[Block], erased: int) -> list[Block]:
        sectors = [Sector(start, each.size, erased) for start, each in self._state.written.items()]
        return [
            (each.start, each.holding(saved))
            for each in sectors
            if any(map(each.overlaps, saved)) and self.is_ours(each, self._read(each))
        ]

    def _numbers(self) -> list[int]:
        try:
            names = [_NAME.fullmatch(path.name) for path in self._folder.iterdir()]
        except OSError:
            return []
        return sorted(int(each["number"]) for each in names if each and each["chip"] == self._chip)

    def _path(self, number: int | None) -> Path:
        return self._folder / f"{self._chip}-{number}.hex"

    def _write_state(self) -> None:
        self._write(self._file, self._state.model_dump_json(exclude_none=True))

    def _write(self, path: Path, text: str) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Flash may hold keys.
            atomic.write_text(path, text)
        except (OSError, InputError) as error:
            reason = error.cause if isinstance(error, InputError) else error
            raise InputError(
                f"cannot save what is on the chip, so it is not flashed: {reason}",
                "Make room there, or set TFLM_HIL_DATA to a folder that you may write to.",
            ) from None


def _size(blocks: Iterable[Block]) -> int:
    return sum(len(data) for _, data in blocks)


def _read_backup(file: Path) -> tuple[list[Block], str]:
    """Its blocks, and the checksum that it states. A tool for HEX files may have dropped that."""
    text, _, checksum = read_bytes(file, _FILE).partition(_CHECKSUM_COMMENT.encode())
    try:
        if not text.strip().upper().endswith(_END_OF_FILE):
            raise ValueError("it has no end record")
        contents = IntelHex(io.StringIO(text.strip().decode("utf-8-sig")))
        if not contents.segments():
            raise ValueError("it has no data")
    except (IntelHexError, ValueError) as error:
        raise InputError(f"{file} is not a whole Intel HEX file: {error}", _DAMAGED_HINT) from None
    return _blocks(contents), checksum.strip().decode(errors="replace")


def _intel_hex(blocks: Iterable[Block]) -> tuple[str, str]:
    """The records, and their checksum."""
    contents, text = IntelHex(), io.StringIO()
    for address, data in blocks:
        contents.frombytes(data, address)
    contents.write_hex_file(text, byte_count=32)
    return text.getvalue(), _checksum(_blocks(contents))


def _blocks(contents: IntelHex) -> list[Block]:
    return [(start, contents.gets(start, end - start)) for start, end in contents.segments()]


def _checksum(blocks: Iterable[Block]) -> str:
    return _digest(b"".join(struct.pack("<II", at, len(data)) + data for at, data in blocks))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _is_part(found: bytes, wanted: bytes, erased: int) -> bool:
    """Whether a write that was cut short, or failed its read-back, would leave this."""
    pairs = [(byte, other) for byte, other in zip(found, wanted, strict=True) if byte != erased]
    strays = sum(byte != other for byte, other in pairs)
    # Any two programs have zeros in common.
    matches = sum(byte == other != 0 for byte, other in pairs)
    return strays * _MATCHES_FOR_EACH_STRAY <= matches
