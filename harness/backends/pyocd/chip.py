"""One pyOCD session, with defaults that are safe when nobody is watching."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from pyocd.core import exceptions
from pyocd.core.session import Session
from pyocd.core.soc_target import SoCTarget
from pyocd.debug.rtt import RTTControlBlock, RTTDownChannel, RTTUpChannel
from pyocd.probe.debug_probe import DebugProbe
from pyocd.target.family.target_nRF52 import NRF52
from pyocd.utility.sequencer import CallSequence

from harness.backends.pyocd.algorithms import erase_single_sectors
from harness.backends.pyocd.backup import Backups
from harness.backends.pyocd.emulated.probe import VENDOR
from harness.backends.pyocd.errors import LINK_HINT, rig_errors
from harness.backends.pyocd.families import NRF52_APPROTECT, find_family, refuse_locking
from harness.backends.pyocd.flash import Block, ChipFlash, Sector, describe_difference
from harness.backends.pyocd.identity import ReadWord, check_identity
from harness.backends.pyocd.probes import isolated_options
from harness.backends.pyocd.signature import flash_bytes, has_other_sectors, unique_name
from harness.backends.pyocd.targets import describe_target
from harness.boards.kinds import PyocdBoard
from harness.core.errors import InputError, RigError

_ERASED_WORD = b"\xff" * 4
_HW_DISABLED = (0x5A).to_bytes(4, "little")
_NRF_WDT_RUNSTATUS_CRV_RREN = (0x40010400, 0x40010504, 0x40010508)
_NRF_WDT_HZ = 32768
_LONGEST_WATCHDOG = 30.0
_SRAM, _SPIN = 0x20000000, b"\x00\xbf\xfd\xe7"
_CONNECT_HINT = (
    f"{LINK_HINT} If the chip's firmware sleeps or takes the debug pins, set "
    "`connect: under-reset`, which needs the probe's reset wire."
)
_PROTECTION_HINT = (
    f"{LINK_HINT} On an STM32, clear any read-out protection with STM32CubeProgrammer, "
    "which erases the chip."
)


class Chip:
    """A chip behind an open probe. Every failure is a `RigError`, or an `InputError`."""

    def __init__(self, probe: DebugProbe, board: PyocdBoard, allow_erase: bool) -> None:
        self._name = f"{board.target} on probe {probe.unique_id}"
        self._info = describe_target(board)
        self._family = find_family(self._info)
        self._breakpoint: int | None = None
        self._options = isolated_options() | {
            "target_override": self._info.name,
            "connect_mode": board.connect,
            "frequency": board.frequency or 1_000_000,
            "auto_unlock": False,
            # A pack's unlock sequence may erase, and does not heed auto_unlock.
            "pack.debug_sequences.disabled_sequences": [] if allow_erase else ["DebugDeviceUnlock"],
            "chip_erase": "sector",
            "hide_programming_progress": True,
            # A read-back must come from the chip.
            "cache.enable_memory": False,
            # The defaults of 5 and 10 s are short on a busy machine or a distant probe.
            "flash.timeout.init": 30.0,
            "flash.timeout.erase_sector": 30.0,
            "flash.timeout.program": 30.0,
        }
        self.unsaved = ""
        """What may have been erased before it could be saved."""
        with self._doing("connect to"):
            self._new_session(probe)
        try:
            with self._doing("connect to", _CONNECT_HINT):
                self._open(allow_erase)
                self.identity = self._check_identity(self._target)
                """What shows that this is the board's chip. Empty if only its core does."""
                # An earlier debugger's catches outlast a reset, and would make a fault look hung.
                self._target.set_vector_catch(0)
                self.emulator: str = probe.product_name if probe.vendor_name == VENDOR else ""
                """Asked of the open probe, since a remote one may be emulated too."""
                erase_single_sectors(self._target.memory_map)
                self._flash = ChipFlash(self._session, self._name)
                self.name = unique_name(self._info, _reader(self._target), probe.unique_id)
                self._flash_bytes = flash_bytes(self._info, _reader(self._target))
            # The board's own emulator starts blank, and its flash ends with the run.
            self.backups = None if board.emulator else Backups(self.name, self._flash.read)
            if self.backups and self._options["auto_unlock"]:
                try:
                    self.backups.note_loss(f"unlocking erased the chip on {time.strftime('%F')}")
                except InputError:
                    self.backups = None  # Nothing is left to save, so the run goes on.
        except BaseException:
            self.close()
            raise

    def program(self, blocks: Sequence[Block], keep: Sequence[Block] = ()) -> bool:
        """Make flash hold the blocks, and say whether that took a write. The core stays halted."""
        with self._doing("program", _PROTECTION_HINT):
            wanted = {sector: sector.holding(blocks) for sector in self._flash.sectors(blocks)}
            self._check_room(blocks, list(wanted), keep)
            refuse_locking(self._info, blocks)
            self._reset_to_read()
            is_new = self._flash.first_difference(blocks) is not None
            if is_new:
                if self.backups:
                    self.backups.before_writing(wanted)
                self._keep_unlocked()
                with self._writing():
                    self._flash.write(blocks)
                    self._reset_to_read()
                    self._verified(self._flash.first_difference(blocks))
                if self.backups:
                    self.backups.after_writing(wanted)
            self._keep_unlocked()
            self._reset()
        return is_new

    def restore(self, file: Path | None) -> tuple[int, list[str]]:
        """Write a backup, and erase our sectors that it lacks, since those were blank.

        Gives the number of bytes that were read back, and what is not as it was.
        """
        assert self.backups
        saved = self.backups.contents(file) if file else []
        with self._doing("restore", _PROTECTION_HINT):
            sectors = self._flash.sectors(saved)
            if sum(each.size for each in sectors) != sum(len(data) for _, data in saved):
                raise InputError(
                    f"{file} does not hold whole sectors of {self._name}",
                    "Nothing was erased. Check that it is unchanged, and `target:` as it was.",
                )
            self._check_room(saved, sectors, keep=())
            self._reset_to_read()
            ours = self._flash.sectors(self.backups.written)
            found = {sector: self._flash.read(sector) for sector in sorted({*sectors, *ours})}
            wanted = {
                sector: sector.holding(saved)
                for sector, data in found.items()
                if sector in sectors or self.backups.is_ours(sector, data)
            }
            remains = [*self.backups.lost, *self._leave_unlocked(wanted)]
            changes = {sector: data for sector, data in wanted.items() if found[sector] != data}
            if changes:
                self.backups.before_writing(changes, restoring=True)
                with self._writing():
                    self._flash.rewrite(changes)
                    self._reset_to_read()
                    for each, data in wanted.items():
                        self._verified(
                            describe_difference(each.start, self._flash.read(each), data)
                        )
            self.backups.after_restoring(file)
            self._reset()
        return sum(sector.size for sector in wanted), remains

    def stop_watchdog(self) -> bool:
        """Let the watchdog that an nRF5's last firmware started run out. Nothing else stops it.

        If this says that one ran, the chip has been reset, and needs a new session.
        """
        if not self._info.name.startswith(("nrf51", "nrf52")):
            return False
        with self._doing("stop the watchdog of"):
            status, ticks, requests = map(_reader(self._target), _NRF_WDT_RUNSTATUS_CRV_RREN)
            if status != 1 or not requests or not ticks:
                return False
            seconds = ticks / _NRF_WDT_HZ
            if seconds <= _LONGEST_WATCHDOG:
                # It may be set to pause while the core is halted or asleep.
                self.write(_SRAM, _SPIN)
                self.run(_SRAM)
                time.sleep(1.1 * seconds + 0.1)
        return True

    @property
    def wait_states(self) -> int:
        return self._family.wait_states

    def halt_at_reset(self) -> None:
        with self._doing("reset"):
            self._reset()

    def run(self, pc: int | None = None) -> None:
        with self._doing("start"):
            if pc is not None:
                self._target.write_core_register("pc", pc)
            self._target.resume()

    def break_at(self, address: int) -> None:
        """A hardware breakpoint, which lasts until the next reset."""
        with self._doing("set a breakpoint in"):
            if not self._target.set_breakpoint(address):
                raise RigError(
                    f"{self._name} has no hardware breakpoint for {address:#x}, and RTT needs one",
                    "Set `transport: uart`.",
                )
            self._breakpoint = address

    def halted_at(self) -> tuple[int, int] | None:
        """PC and the address in LR, if the core is halted. Until then this reads only DHCSR."""
        with self._doing("poll"):
            if not self._target.is_halted():
                return None
            pc, lr = self._target.read_core_registers_raw(["pc", "lr"])
        return pc, lr & ~1

    def rtt_channels(self, address: int) -> tuple[RTTUpChannel, RTTDownChannel]:
        """The first up and down channels of the control block at this address."""
        with self._doing("find the RTT buffers of"):
            block = RTTControlBlock.from_target(self._target, address)
            block.start()
            return block.up_channels[0], block.down_channels[0]

    def write(self, address: int, data: bytes) -> None:
        with self._doing("write to"):
            self._target.write_memory_block8(address, data)
            self._target.flush()

    def read(self, address: int, size: int) -> bytes:
        with self._doing("read"):
            return bytes(self._target.read_memory_block8(address, size))

    def program_counter(self) -> int:
        """Halt the core and give its PC. It stays halted."""
        with self._doing("halt"):
            self._target.halt()
            return int(self._target.read_core_register("pc"))

    def close(self) -> None:
        with suppress(RigError), self._doing("disconnect from"):
            self._session.close()

    def _new_session(self, probe: DebugProbe) -> None:
        self._session = Session(probe, options=self._options)
        self._session.delegate = _SkipSvd()
        self._target = self._session.target

    def _open(self, allow_erase: bool) -> None:
        """pyOCD may unlock only a chip that has proved to be locked, or it writes to the UICR."""
        try:
            self._session.open()
        except Exception as error:
            # pyOCD goes on past a locked chip, and trips over whatever it reads next.
            if not self._is_locked():
                self._look_for_another_chip()
                raise
            if not allow_erase:
                raise RigError(
                    f"{self._name} is locked, and unlocking it erases the whole chip",
                    "If nothing on it is needed, run again with --allow-erase.",
                ) from error
        else:
            if allow_erase and self._info.has_unlock_sequence:
                self.unsaved = "the pack's unlock sequence ran first; what it erases is not saved"
            return
        self.close()
        self._options["auto_unlock"] = True
        self._new_session(self._session.probe)
        self._session.open()
        self.unsaved = "the chip was locked, so all of it was erased, and nothing was saved"

    def _is_locked(self) -> bool:
        with suppress(Exception):
            return bool(self._target.is_locked())
        return False

    def _look_for_another_chip(self) -> None:
        """A target's own steps trip over another chip, so look at it as a plain Cortex-M."""
        self.close()
        plain = Session(
            self._session.probe, options=self._options | {"target_override": "cortex_m"}
        )
        try:
            plain.open()
        except Exception:  # The first failure is the one to tell.
            return
        else:
            self._check_identity(plain.target)
        finally:
            with suppress(Exception):
                plain.close()

    def _check_identity(self, target: SoCTarget) -> str:
        return check_identity(
            self._info, _reader(target), self._session.probe.vendor_name != VENDOR
        )

    def _reset(self) -> None:
        if self._breakpoint is not None:
            self._target.remove_breakpoint(self._breakpoint)
            self._breakpoint = None
        self._target.reset_and_halt()
        for address, word in self._family.after_reset:
            self._target.write32(address, word)

    def _reset_to_read(self) -> None:
        """Reset the chip, which empties its flash caches, so that reads show what was written."""
        self._reset()
        if self._family.has_external_flash:
            self._flash.map_for_reading()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Half a program must not be left running."""
        self._session.options["resume_on_disconnect"] = False
        yield
        self._session.options["resume_on_disconnect"] = True

    def _verified(self, difference: str | None) -> None:
        """pyOCD itself never notices a bad write."""
        if difference:
            raise RigError(
                f"{self._name} failed the read-back after programming: {difference}",
                "Check `target:`, the board's power and write protection, or lower `frequency:`.",
            )

    def _approtect(self) -> bytes | None:
        """A newer nRF52 locks itself at power-up, unless this word of its UICR says otherwise."""
        if isinstance(self._target, NRF52) and self._target.hardened_approtect:
            return int(self._target.read32(NRF52_APPROTECT)).to_bytes(4, "little")
        return None

    def _keep_unlocked(self) -> None:
        """Write HwDisabled to a blank APPROTECT, which pyOCD does only when it may erase."""
        if self._approtect() != _ERASED_WORD:
            return
        word = (NRF52_APPROTECT, _HW_DISABLED)
        (uicr,) = self._flash.sectors([word])
        wanted = {uicr: uicr.holding([(uicr.start, self._flash.read(uicr) or b""), word])}
        if self.backups:
            self.backups.before_writing(wanted)
        self._target.write_uicr(NRF52_APPROTECT, int.from_bytes(_HW_DISABLED, "little"))
        if self.backups:
            self.backups.after_writing(wanted)

    def _leave_unlocked(self, wanted: dict[Sector, bytes]) -> Iterator[str]:
        """Spare the word that `_keep_unlocked` wrote."""
        word = (NRF52_APPROTECT, _HW_DISABLED)
        for uicr in [each for each in wanted if each.overlaps(word)]:
            was_blank = wanted[uicr][NRF52_APPROTECT - uicr.start :].startswith(_ERASED_WORD)
            if was_blank and self._approtect() == _HW_DISABLED:
                wanted[uicr] = uicr.holding([(uicr.start, wanted[uicr]), word])
                yield "UICR.APPROTECT stays HwDisabled: blank, it would lock the chip at power-up"

    def _check_room(
        self, blocks: Sequence[Block], sectors: Sequence[Sector], keep: Sequence[Block]
    ) -> None:
        if any(sector.overlaps(block) for sector in sectors for block in keep):
            raise RigError(
                f"the model slot at {blocks[0][0]:#x} shares a flash sector with the firmware",
                "Start the slot on a sector boundary in the port's linker script.",
            )
        if has_other_sectors(self._info, _reader(self._target)):
            raise InputError(
                f"{self._name} is set to dual-bank mode, and its flash algorithm is for one bank",
                "Nothing was erased. Set it to a single bank with STM32CubeProgrammer.",
            )
        main = self._info.main_flash
        needed = max((at + len(data) - main.start for at, data in blocks if at in main), default=0)
        if self._flash_bytes and needed > self._flash_bytes:
            raise InputError(
                f"{self._name} says that it has {self._flash_bytes:,} bytes of flash, "
                f"and this needs {needed:,}",
                "Nothing was erased. Name the exact part in `target:`, from its CMSIS pack if "
                "need be.",
            )

    def _doing(self, verb: str, hint: str = LINK_HINT) -> AbstractContextManager[None]:
        return rig_errors(f"{verb} {self._name}", hint)


def _reader(target: SoCTarget) -> ReadWord:
    def read(address: int) -> int | None:
        with suppress(exceptions.TransferFaultError):
            return int(target.read32(address))
        return None

    return read


class _SkipSvd:
    """A pyOCD delegate. Parsing register descriptions takes seconds, and nobody reads them."""

    def will_init_target(self, init_sequence: CallSequence, **_: object) -> None:
        if init_sequence.has_task("load_svd"):
            init_sequence.remove_task("load_svd")
