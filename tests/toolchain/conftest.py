import pytest

from harness.toolchain.tools import find_tools
from tests.support import need_tool


@pytest.fixture
def tools(monkeypatch, tmp_path):
    """The real tools, with a cache that starts empty."""
    need_tool("arm-none-eabi-gcc")
    need_tool("cmake")
    monkeypatch.setenv("TFLM_HIL_CACHE", str(tmp_path / "cache"))
    return find_tools()
