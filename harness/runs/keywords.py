"""Make a case from Python's keywords, which are the keys of vector YAML."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from harness.cases.case import Case
from harness.cases.feedback import feedback_case
from harness.cases.samples import Data
from harness.cases.vectors.keys import ModelKeys, TaskKeys
from harness.core.errors import InputError
from harness.core.names import unknown
from harness.core.sizes import parse_real

_KEYS = sorted({*ModelKeys.model_fields, "name"} - {"model"})
_SHARES = ("min_accuracy", "max_accuracy_drop", "allowance")


def case_of(
    model: str | os.PathLike[str] | bytes | Case,
    inputs: Sequence[Data],
    keys: Mapping[str, Any],
    seed: int,
) -> Case:
    """A `Case` keeps its data, and those of its limits that are not given anew."""
    for key in keys.keys() - set(_KEYS):
        raise unknown("keyword", key, _KEYS)
    data = {key: value for key, value in keys.items() if _is_given(value)}
    limits = _validated({key: data.pop(key) for key in TaskKeys.model_fields if key in data})
    must_refuse = isinstance(expect := data.get("expect"), str) and expect == "refused"
    if must_refuse:
        del data["expect"]
    for key, other, is_there in (
        ("inputs", "inputs", inputs),
        ("outputs", "expect", "expect" in data),
    ):
        if key in data and is_there:
            raise InputError(f"the {key} are given twice", "Give them once.")
        if key in data:
            data[other] = data.pop(key)
    if isinstance(model, Case):
        name = data.pop("name", model.name)
        if inputs or any(value is not False for value in data.values()):
            raise InputError("a Case has its own inputs and outputs", "Give it only limits.")
        plain, given = TaskKeys().apply(model, False), limits.apply(model, must_refuse)
        names = (each.name for each in fields(Case))
        new = {n: v for n in names if (v := getattr(given, n)) != getattr(plain, n)}
        if limits.detection:
            new |= {"keep_state": True, "resets_state": False}
        return replace(model, **new, name=name)
    for key in data.keys() & {"input_scale", "input_offset"}:
        data[key] = _factors(
            data[key] if isinstance(data[key], list | tuple) else np.ravel(data[key])
        )
    if limits.detection:
        events = limits.detection.events
        data["beside"] = [events] if isinstance(events, Path) else []
    data["sequence"] = limits.as_sequence(data.get("sequence"))
    pairs = data.pop("feedback", None)
    return limits.apply(
        feedback_case(model, pairs, **{"inputs": inputs, **data}, seed=seed), must_refuse
    )


def _is_given(value: object) -> bool:
    return value is not None and not (isinstance(value, list | tuple | dict) and not value)


def _factors(given: Any) -> Any:
    if isinstance(given, str):
        return parse_real(given)
    return [_factors(each) for each in given] if np.iterable(given) else given


def _validated(keys: dict[str, Any]) -> TaskKeys:
    for key, value in keys.items():
        value = value.item() if isinstance(value, np.generic) else value
        keys[key] = float(value) if key in _SHARES and isinstance(value, int) else value
    try:
        return TaskKeys.model_validate(keys)
    except ValidationError as failure:
        error = failure.errors(include_url=False)[0]
    cause, _, hint = error["msg"].removeprefix("Value error, ").partition("\n")
    key = ".".join(map(str, error["loc"][: 1 + (error["loc"][0] == "detection")]))
    raise InputError(f"`{key}`: {cause}", hint)
