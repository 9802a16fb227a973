"""What pytest loads in every project where tflm-hil is installed.

It is a top-level module that imports `harness` only when a project asks for it, so that it costs
nothing, and leaves alone a project that has a `harness` package of its own.
"""

import difflib
import functools
import importlib
import importlib.util
import re
import runpy
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import pytest

_NAME = "tflm-hil-session"


@functools.cache
def _flags() -> list[Any]:
    """The `Flag`s of `RunOptions`. This module lies beside the package, or in it in a checkout."""
    here = Path(__file__).parent
    package = here.parent.parent if here.name == "entry" else here / "harness"
    declared = runpy.run_path(str(package / "runs" / "options.py"))["FLAGS"]
    return [flag for flag in declared.values() if flag.in_pytest]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tflm-hil")
    for flag in _flags():
        name, words = f"--hil-{flag.name[2:]}", flag.help.replace("%", "%%")
        kind: Literal["args", "string", "bool"] = "args" if flag.repeatable else "string"
        if flag.metavar:
            group.addoption(
                name, action="append", metavar=flag.metavar.replace("%", "%%"), help=words
            )
        else:
            kind = "bool"
            group.addoption(name, action="store_true", default=None, help=words)
        if flag.is_pair:
            off = f"--hil-{flag.off[2:]}"
            group.addoption(off, action="store_false", default=None, dest=flag.ini_key)
        parser.addini(flag.ini_key, flag.help, kind, default=None)
    parser.addini("hil_vectors", "Vector YAML, folders of it, and models to collect.", "paths")


def _looks_like_vectors(path: Path) -> bool:
    """Other plugins collect YAML too. Ours with a mistyped key must be refused, not passed over."""
    if path.suffix.lower() not in (".yaml", ".yml") or not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1 << 20).replace(b"\0", b"").decode("latin-1")
    keys = set(re.findall(r"\b(\w{1,20})\W?\s*:", start.lower()))
    if "cases" in keys and keys & {"op", "model"}:
        return True
    names_a_model = re.search(r"\.tflite\b|(?i:\bopp?)\W?\s*:\s*\W?[A-Z]\w+", start)
    return bool(names_a_model and difflib.get_close_matches("cases", keys, cutoff=0.75))


def _refuse_mistyped_settings(config: pytest.Config, asked: bool) -> None:
    """pytest only warns of them, and the gate that such a key was to set would be open."""
    ours = [*(flag.ini_key for flag in _flags()), "hil_vectors"]
    overridden = (text.partition("=")[0] for text in config.getoption("override_ini") or ())
    for key in sorted({*config._get_unknown_ini_keys(), *overridden}):
        if key.lower().startswith(("hil_", "hil-")) and not _is_declared(config, key):
            close = difflib.get_close_matches(key.lower()[4:], [k[4:] for k in ours], n=1)
            if close or asked:
                hint = f"Did you mean `hil_{close[0]}`?" if close else "`pytest --help` lists them."
                raise pytest.UsageError(f"unknown ini setting `{key}`. {hint}")


def _is_declared(config: pytest.Config, key: str) -> bool:
    """By us, or by the project's own plugin."""
    try:
        config.getini(key)
    except ValueError:
        return False
    return True


def _is_asked_for(config: pytest.Config) -> bool:
    here = config.invocation_params.dir
    return (
        any(config.getoption(flag.ini_key) or config.getini(flag.ini_key) for flag in _flags())
        or bool(config.getini("hil_vectors"))
        or any(_looks_like_vectors(here / argument.split("::")[0]) for argument in config.args)
    )


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "hil_boards(*names): run this test on these boards only")
    asked = _is_asked_for(config)
    _refuse_mistyped_settings(config, asked)
    # Another plugin may have a `device` fixture, which ours must not hide.
    modules = [p for p in config.pluginmanager.get_plugins() if isinstance(p, ModuleType)]
    if asked or not any("device" in vars(module) for module in modules):
        config.pluginmanager.register(_Fixtures(config))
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
    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """An xdist controller collects nothing, so a report may be its first sight of a board."""
        if hasattr(report, "tflm_hil") and not self._config.pluginmanager.has_plugin(_NAME):
            _session(self._config).collector.pytest_runtest_logreport(report)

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
