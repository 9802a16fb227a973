import contextlib

import pytest

from harness.backends.host import HostDriver, why_absent
from harness.backends.rig import Settings
from tests.support import lacking


@pytest.fixture(scope="session")
def upstream(tmp_path_factory):
    """Upstream TFLM on the host, as a driver."""
    if reason := why_absent():
        lacking(reason)
    with contextlib.closing(HostDriver(Settings(tmp_path_factory.mktemp("host")))) as driver:
        yield driver
