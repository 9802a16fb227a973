"""Put back what a board's flash held before we wrote to it."""

from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from harness.backends.labgrid.place import place_of
from harness.backends.lock import hold
from harness.backends.pyocd import probes
from harness.backends.pyocd.backup import backup_folder
from harness.backends.pyocd.chip import Chip
from harness.backends.pyocd.signature import ON_PROBE
from harness.backends.pyocd.targets import check_target
from harness.boards.kinds import PyocdBoard
from harness.core.errors import InputError


@dataclass(frozen=True)
class Restored:
    chip: str
    file: Path | None
    """None if all that we wrote to was blank."""
    verified_bytes: int
    not_undone: list[str]
    other_files: list[Path]


def restore(board: PyocdBoard, file: Path | None = None) -> Restored:
    """Write `file`, or the backup of what our latest writes replaced. The chip then runs."""
    check_target(board)
    with ExitStack() as held:
        place = held.enter_context(place_of(board))
        probe = probes.find_probe(place.probe() if place else board.probe, board.target)
        held.enter_context(hold(board.name, [probes.identity(probe)]))
        chip = held.enter_context(closing(Chip(probe, board, allow_erase=False)))
        backups = chip.backups
        assert backups, "a board's own emulator has nothing to restore"
        if not file and ON_PROBE in chip.name and backups.files:
            # The probe may have been moved, and two chips that hold the runner look the same.
            raise InputError(
                "this chip has no known id, so a backup made through its probe may be another "
                f"chip's: {', '.join(map(str, backups.files))}",
                "Nothing was erased. Run the command again, with the one that is this chip's.",
            )
        file = file.absolute() if file else backups.due()
        if file:
            backups.check_own(file)
        elif not backups.written:
            raise InputError(
                f"{backup_folder()} has no backup of the chip {chip.name}",
                "If another user or computer flashed it, name the backup that was saved there.",
            )
        verified, not_undone = chip.restore(file)
        if file and not backups.is_recorded(file):
            not_undone.append(
                f"writes to sectors that were blank: only the {chip.name}.json that was saved "
                "with this backup lists them"
            )
        others = [each for each in backups.files if each != file]
        return Restored(chip.name, file, verified, not_undone, others)
