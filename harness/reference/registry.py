"""Find an operator's definition by name."""

import functools
import importlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.reference import ops
from harness.reference.spec import Computation, OpSpec

if TYPE_CHECKING:
    from harness.reference.generate.registered import Function, Registered

_registered: dict[str, "Registered"] = {}


class _Operators(Mapping[str, OpSpec]):
    """Imports only the modules that a run's operators are in, as all of them take too long."""

    def __getitem__(self, name: str) -> OpSpec:
        if spec := _find(name):
            return spec
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(name for module in _sources() for name in _specs(module)))

    def __len__(self) -> int:
        return sum(len(_specs(module)) for module in _sources())


def operators() -> Mapping[str, OpSpec]:
    """Every shipped operator of the reference, sorted by name."""
    return _Operators()


@functools.cache
def _sources() -> Mapping[str, str]:
    files = sorted(Path(ops.__file__).parent.glob("[!_]*.py"))
    return {file.stem: file.read_text("utf-8") for file in files}


@functools.cache
def _specs(module: str) -> Mapping[str, OpSpec]:
    return {spec.name: spec for spec in importlib.import_module(f"{ops.__name__}.{module}").OPS}


@functools.lru_cache(maxsize=1024)
def _find(name: str) -> OpSpec | None:
    """The modules that quote the name most often are tried first."""
    likely = sorted(_sources(), key=lambda module: -_sources()[module].count(f'"{name}"'))
    return next((_specs(module)[name] for module in likely if name in _specs(module)), None)


def computation(name: str) -> Computation | None:
    if name in _registered:
        return _registered[name].compute
    return operators()[name].compute if name in operators() else None


def with_registered() -> Mapping[str, OpSpec]:
    """The shipped operators, and those that only a user's reference defines."""
    own = {name: each.spec for name, each in _registered.items() if name not in operators()}
    return {**operators(), **own}


def register_reference(name: str, function: "Function", **keys: Any) -> None:
    """Say what an operator computes: a custom one, or a builtin that the reference lacks.

    `function(inputs, node)` returns the list of outputs, in the types and shapes of
    `node.outputs`. The node also holds the quantization and `operator.custom_options`.
    `keys` are those of vector YAML that `fuzz` must keep, such as `count=2` or `rtol=1e-6`.
    """
    from harness.reference.generate.registered import Registered

    _registered[name] = Registered(name, function, keys)
