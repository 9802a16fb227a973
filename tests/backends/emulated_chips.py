"""Emulated boards that outlive a rig, as one on a desk does, and servers for their serial lines."""

import contextlib
import os
import socket
import threading
import time
from types import SimpleNamespace

import pytest
import serial
import serial.rfc2217
from pyocd.core.session import Session
from pyocd.probe.tcp_probe_server import DebugProbeServer
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from harness.backends.pyocd.emulated.debug_bus import DebugBus
from harness.backends.pyocd.emulated.probe import EmulatedProbe
from harness.backends.pyocd.emulated.qemu_core import QemuCore
from harness.backends.pyocd.emulated.renode_core import RenodeCore
from harness.backends.pyocd.probes import isolated_options
from harness.backends.rig import RigSettings
from harness.backends.start import start

NOBODY = 65534


class LoggedBus(DebugBus):
    """Keeps the address of each access, and whether the core was running."""

    def __init__(self, core):
        super().__init__(core)
        self.accesses = []

    def read(self, address, size):
        self.accesses.append(SimpleNamespace(address=address, while_running=self.is_running))
        return super().read(address, size)

    def write(self, address, data):
        self.accesses.append(SimpleNamespace(address=address, while_running=self.is_running))
        super().write(address, data)


@contextlib.contextmanager
def bench(board, folder, probe_class=EmulatedProbe):
    """A blank chip. Its `.board` names a probe and a port, and nothing of the emulator."""
    core_class = {"qemu": QemuCore, "renode": RenodeCore}[board.emulator]
    with contextlib.closing(core_class(board, RigSettings(folder))) as core:
        probe = probe_class(core)
        probe.bus = LoggedBus(core)
        with probe.plugged_in() as probe_id:
            plain = changed(board, emulator=None, probe=probe_id, port=core.port)
            yield SimpleNamespace(board=plain, core=core, probe=probe)


@contextlib.contextmanager
def probe_server(core):
    """The id of a new probe on the chip, as `pyocd server` offers it to other processes."""
    session = Session(None, options=isolated_options())
    server = DebugProbeServer(session, EmulatedProbe(core), port=0, serve_local_only=True)
    server.start()
    try:
        while not server.port:
            time.sleep(0.01)
        yield f"remote:127.0.0.1:{server.port}"
    finally:
        server.stop()


def changed(board, **keys):
    return board.model_copy(update=keys)


def running(board, folder, **settings):
    return contextlib.closing(start(board, RigSettings(folder, **settings), wait=0))


def show_usb_ports(monkeypatch, ports):
    """There is no USB here. `ports` is a live list of (device, serial number, interface)."""

    def comports():
        for device, serial_number, interface in ports:
            info = ListPortInfo(device, skip_link_detection=True)
            info.vid, info.serial_number, info.location = 0x0D28, serial_number, f"1-2:{interface}"
            yield info

    monkeypatch.setattr(list_ports, "comports", comports)


@contextlib.contextmanager
def unprivileged():
    """Root passes every check of permissions."""
    is_root = os.geteuid() == 0
    if is_root:
        os.seteuid(NOBODY)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)


@contextlib.contextmanager
def served(line, scheme, spare=None):
    """Serve a line on loopback, to one client after another, and give its URL.

    The emulated UART has no baud rate or modem lines, so a `spare` port takes them.
    """
    done = threading.Event()
    line.timeout = 0.002

    def serve_one(client):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.settimeout(0.002)
        inward = outward = bytes
        if scheme == "rfc2217":
            telnet = serial.rfc2217.PortManager(
                spare or serial.serial_for_url("loop://"), SimpleNamespace(write=client.sendall)
            )
            inward, outward = (
                lambda data: b"".join(telnet.filter(data)),
                lambda data: b"".join(telnet.escape(data)),
            )
        while not done.is_set():
            with contextlib.suppress(TimeoutError):
                if not (data := client.recv(4096)):
                    return
                line.write(inward(data))
            client.sendall(outward(line.read(4096)))

    def serve():
        while not done.is_set():
            with contextlib.suppress(OSError), listener.accept()[0] as client:
                serve_one(client)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.05)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            done.set()
            thread.join()


@pytest.fixture(autouse=True)
def private_locks(tmp_path, monkeypatch):
    """For test modules to import: a terminal's name soon passes to another test's board."""
    monkeypatch.setenv("TFLM_HIL_LOCK_DIR", str(tmp_path / "locks"))
