"""What pytest loads in every project where tflm-hil is installed.

It is a top-level module that imports `harness` only when a project asks for it, so that it costs
nothing, and leaves alone a project that has a `harness` package of its own.
"""

import importlib
import importlib.util
import re
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import pytest

# The ini form of --hil-board is hil_board, and so on.
_OPTIONS: dict[str, tuple[Literal["args", "string"], str, str]] = {
    "board": ("args", "NAME|FILE", "a board to run on; repeatable. Default: host and qemu-m4"),
    "matrix": ("string", "FILE", "a matrix of boards, vectors and baseline"),
    "firmware": ("string", "ELF", "in place of the board's own image"),
    "baseline": ("string", "FILE", "fail where a count has grown since this baseline"),
    "save-baseline": ("string", "FILE", "enter the cases that pass in this baseline"),
    "allowance": ("string", "PERCENT", "growth of a count that passes"),
    "seed": ("string", "N", "for all random data"),
    "out": ("string", "DIR", "write results.json, reports and logs here"),
}
_NAME = "tflm-hil-session"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tflm-hil")
    for name, (kind, metavar, words) in _OPTIONS.items():
        action = "append" if kind == "args" else "store"
        group.addoption(f"--hil-{name}", action=action, metavar=metavar, help=words)
        parser.addini(_key(name), words, kind)
    parser.addini("hil_vectors", "vector YAML, folders of it, and models to collect", "paths")


def _key(option: str) -> str:
    return f"hil_{option.replace('-', '_')}"


def _looks_like_vectors(path: Path) -> bool:
    """Other plugins collect YAML too."""
    if path.suffix.lower() not in (".yaml", ".yml") or not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1 << 20).replace(b"\0", b"")
    return all(re.search(rb"\b(%b)\W?\s*:" % keys, start) for keys in (b"cases", b"op|model"))


def _is_asked_for(config: pytest.Config) -> bool:
    here = config.invocation_params.dir
    return (
        any(config.getoption(_key(name)) or config.getini(_key(name)) for name in _OPTIONS)
        or bool(config.getini("hil_vectors"))
        or any(_looks_like_vectors(here / argument.split("::")[0]) for argument in config.args)
    )


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "hil_boards(*names): run this test on these boards only")
    asked = _is_asked_for(config)
    # Another plugin may have a `device` fixture, which ours must not hide.
    modules = [p for p in config.pluginmanager.get_plugins() if isinstance(p, ModuleType)]
    if asked or not any("device" in vars(module) for module in modules):
        config.pluginmanager.register(_Fixtures())
    if asked:
        _session(config)


def _session(config: pytest.Config) -> Any:
    """The real plugin, which is loaded now if it has not been."""
    if not config.pluginmanager.has_plugin(_NAME):
        found = importlib.util.find_spec("harness")
        origin = Path(found.origin) if found and found.origin else None
        if origin is None or not (origin.parent / "plugin" / "hil_session.py").is_file():
            raise pytest.UsageError(
                f"tflm-hil cannot load, because `harness` here is {origin or 'another package'}. "
                "Rename that package, or run pytest from a folder in which it cannot be imported."
            )
        module = importlib.import_module("harness.plugin.hil_session")
        config.pluginmanager.register(module.HilSession(config, _looks_like_vectors), _NAME)
    return config.pluginmanager.get_plugin(_NAME)


class _Fixtures:
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "hil_board" in metafunc.fixturenames:
            names = _session(metafunc.config).boards_for(metafunc.definition)
            metafunc.parametrize("hil_board", names, indirect=True)

    @pytest.fixture
    def hil_board(self, request: pytest.FixtureRequest) -> str:
        """The name of the board that this test runs on."""
        return str(request.param)

    @pytest.fixture
    def device(self, request: pytest.FixtureRequest, hil_board: str) -> Any:
        """A `harness.Device`, for each board in turn. A board is started once."""
        return _session(request.config).device(request.node, hil_board)
