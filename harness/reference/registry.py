"""Find an operator's definition by name."""

import functools
import importlib
import pkgutil
from collections.abc import Mapping

from harness.reference import ops
from harness.reference.spec import OpSpec


@functools.cache
def operators() -> Mapping[str, OpSpec]:
    """Every operator of the reference, sorted by name."""
    found: list[OpSpec] = []
    for module in pkgutil.iter_modules(ops.__path__):
        found += importlib.import_module(f"{ops.__name__}.{module.name}").OPS
    return {spec.name: spec for spec in sorted(found, key=lambda spec: spec.name)}
