"""A board on QEMU, which counts instructions exactly."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness.backends.estimating_rig import EstimatingRig
from harness.backends.qemu import emulator, plugin
from harness.backends.qemu.boot import first_fault
from harness.backends.qemu.emulator import Qemu
from harness.backends.qemu.recorder import QemuRecorder
from harness.backends.rig import RigSettings
from harness.boards.kinds import QemuBoard
from harness.core.errors import RigError
from harness.toolchain.arch.cortex_m import CORTEX_M
from harness.toolchain.arch.known import arch_of_image
from harness.wire.messages import Fault
from harness.wire.port import Port

_HELIUM_MACHINES = ("mps3-an547",)


class QemuRig(EstimatingRig):
    """Each `connect` starts a new process, so nothing that a crash did can linger."""

    direct_from = 100

    def __init__(self, board: QemuBoard, settings: RigSettings) -> None:
        self._arch = arch_of_image(board.image)
        emulator.require(self._arch)
        if board.machine in _HELIUM_MACHINES:
            self.speed = 4e6
        super().__init__(board, settings)
        self.emulator = emulator.version(self._arch)
        self.log = self._log = settings.log_dir / f"{board.name}.qemu.log"
        self._machine = board.machine
        self._kernel = board.image.absolute()
        self._qemu: Qemu | None = None

    @property
    def process(self) -> Qemu:
        if self._qemu is None:
            raise RigError("QEMU is not running")
        return self._qemu

    def connect(self) -> Port:
        self.close()
        arguments: list[str | Path] = ["-kernel", self._kernel]
        with ExitStack() as until_started:
            if self._slot:
                address, data = self._slot
                folder = until_started.enter_context(tempfile.TemporaryDirectory())
                (file := Path(folder, "slot.bin")).write_bytes(data)
                name = str(file).replace(",", ",,")
                arguments += ["-device", f"loader,file={name},addr={address:#x},force-raw=on"]
            qemu = self._qemu = self._start(arguments)
        qemu.gdb.resume()
        return qemu.port

    def failure(self) -> str | None:
        # A dying process closes its sockets a moment before it can be waited for.
        return qemu.failure(wait=0.1) if (qemu := self._qemu) else None

    def fault_at_boot(self) -> Fault | None:
        is_cortex_m = self._arch is CORTEX_M
        return first_fault(self._machine, self._kernel, self._log) if is_cortex_m else None

    def is_locked_up(self) -> bool:
        return "Lockup" in (self.failure() or "")

    def program_counter(self) -> int | None:
        with (gdb := self.process.gdb).halted():
            return gdb.register(self._arch.gdb_pc)

    def close(self) -> None:
        qemu, self._qemu = self._qemu, None
        if qemu:
            qemu.close()
        if self.estimator:
            self.estimator.close()

    def _start(self, arguments: list[str | Path]) -> Qemu:
        trouble = None
        if self._records:
            try:
                return self._start_recording(arguments)
            except RigError as error:
                trouble = " ".join(filter(None, [f"{error.cause}.", error.hint]))
            except OSError as error:
                trouble = f"the plugin has nowhere to write: {error}"
        qemu = Qemu(self._machine, self._log, arguments, self._arch)
        if trouble:  # which was the plugin's, since QEMU starts without it
            self._go_without(trouble)
        return qemu

    def _start_recording(self, arguments: list[str | Path]) -> Qemu:
        recorder = self._start_estimator(QemuRecorder)
        for version in plugin.api_versions(self.emulator):
            loading = [*arguments, *recorder.arguments(version)]
            try:
                return Qemu(
                    self._machine,
                    self._log,
                    loading,
                    self._arch,
                    recorder.files,
                    recorder.environment,
                )
            except RigError as error:
                cause = error.cause
        recorder.close()
        raise RigError(f"the plugin did not load: {cause}")

    def _write_ram(self, address: int, data: bytes) -> None:
        with (gdb := self.process.gdb).halted():
            gdb.write_memory(address, data)

    def _read_ram(self, address: int, size: int) -> bytes:
        with (gdb := self.process.gdb).halted():
            return gdb.read_memory(address, size)
