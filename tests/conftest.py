import contextlib
import os

import pytest

from harness.backends.host.driver import HostDriver, why_absent
from harness.backends.rig import RigSettings
from harness.backends.start import start
from harness.boards.board import find_board
from tests.support import lacking, need_tool


@pytest.fixture(scope="session", autouse=True)
def private_data(tmp_path_factory):
    """The backups of emulated chips, and cached values, must stay out of the user's own folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TFLM_HIL_DATA", str(tmp_path_factory.mktemp("data")))
        base = tmp_path_factory.getbasetemp()
        of_all_workers = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
        patch.setenv("TFLM_HIL_CACHE", str(of_all_workers / "cache"))
        yield


@pytest.fixture(scope="session")
def upstream(tmp_path_factory):
    """Upstream TFLM on the host, as a driver."""
    if reason := why_absent():
        lacking(reason)
    with contextlib.closing(HostDriver(RigSettings(tmp_path_factory.mktemp("host")))) as driver:
        yield driver


@pytest.fixture(scope="session")
def m4(tmp_path_factory):
    """The prebuilt image on qemu-m4, as a driver."""
    need_tool("qemu-system-arm")
    settings = RigSettings(tmp_path_factory.mktemp("m4"))
    with contextlib.closing(start(find_board("qemu-m4"), settings)) as driver:
        yield driver
