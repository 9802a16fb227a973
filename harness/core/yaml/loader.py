"""Load a YAML file and hold it against a pydantic model, with file and line in each error."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from harness.core.errors import InputError
from harness.core.names import quote, suggest
from harness.core.yaml.tree import Map, Place, Seq

M = TypeVar("M", bound=BaseModel)

FORMAT = 1
SUFFIXES = (".yaml", ".yml")

# Pydantic speaks of Python's types.
_WANTED = {
    "tuple_type": "should be a list",
    "list_type": "should be a list",
    "dict_type": "should be a mapping",
    "model_type": "should be a mapping",
    "int_parsing": "should be a whole number",
    "int_type": "should be a whole number",
    "int_from_float": "should be a whole number",
    "float_parsing": "should be a number",
    "float_type": "should be a number",
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
    "string_type": "should be text",
}


def is_file_name(name: str) -> bool:
    """As against the name of a shipped board or timing."""
    return name.lower().endswith(SUFFIXES) or "/" in name or "\\" in name


def load(path: Path, example: str) -> Map:
    """The file's top mapping, less its `format`. `example` shows how such a file starts."""
    from harness.core.yaml.parser import parse

    document = parse(path)
    if not isinstance(document, Map):
        found = "is empty" if document is None else "is not a mapping of keys to values"
        raise InputError(f"{path}: the file {found}", f"Start it with `{example}`.")
    version = document.pop("format", FORMAT)
    if version not in (FORMAT, str(FORMAT)):
        is_newer = isinstance(version, int | float) and version > FORMAT
        raise document.at("format").error(
            f"format {quote(version)} is {'newer than' if is_newer else 'not'} the format "
            f"{FORMAT} that this tflm-hil reads",
            "Upgrade tflm-hil." if is_newer else f"Write `format: {FORMAT}`, or leave it out.",
        )
    return document


def check_keys(mapping: Map, valid: Iterable[str]) -> None:
    names = set(valid)
    for key in mapping:
        if key not in names:
            raise mapping.at(key).error(f"unknown key {quote(key)}", suggest(key, names))


def validate(model: type[M], mapping: Map, inherited: Mapping[str, Any] | None = None) -> M:
    """Paths are taken from the folder of the mapping's file."""
    try:
        return model.model_validate(
            {**(inherited or {}), **mapping}, context={"folder": mapping.place.path.parent}
        )
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
    except InputError as error:
        raise mapping.place.error(error.cause, error.hint) from None
    # A misspelt key also leaves one missing. Of a union's branches, the deepest is the one meant.
    first = next((e for e in errors if e["type"] == "extra_forbidden"), errors[0])
    rivals = [e for e in errors if e["loc"][:1] == first["loc"][:1]]
    worst = max(rivals, key=lambda e: (len(_follow(mapping, e)[1]), not _is_wrong_type(e)))
    raise _explain(model, mapping, worst)


def _is_wrong_type(error: ErrorDetails) -> bool:
    is_list = isinstance(error["input"], list)
    return error["type"].endswith("_type") or (is_list and error["type"] == "literal_error")


def _follow(mapping: Map, error: ErrorDetails) -> tuple[Place, list[str]]:
    """The place of an error, and the keys and indices that lead there."""
    place, steps = mapping.place, []
    value: Any = mapping
    for step in error["loc"]:
        if isinstance(value, Map) and isinstance(step, str) and step in value:
            place, value = value.at(step), value[step]
            steps.append(f".{step}")
        elif isinstance(value, Seq) and isinstance(step, int) and step < len(value):
            place, value = value.at(step), value[step]
            steps.append(f"[{step}]")
    return place, steps


def _explain(model: type[BaseModel], mapping: Map, error: ErrorDetails) -> InputError:
    place, steps = _follow(mapping, error)
    key, kind, given = "".join(steps).lstrip("."), error["type"], error["input"]
    context = error.get("ctx", {})
    if kind == "extra_forbidden":
        name = str(error["loc"][-1])
        keys = _keys(model, error["loc"][:-1]) if len(steps) > 1 else list(model.model_fields)
        return place.error(f"unknown key {quote(name)}", suggest(name, keys))
    if kind == "missing":
        if isinstance(error["loc"][-1], int):
            return place.error(f"`{key}` has too few items: {quote(given)}", "Add the rest.")
        return place.error(f"the key `{error['loc'][-1]}` is missing", "Add it.")
    if kind in ("value_error", "assertion_error"):
        cause, _, hint = str(context["error"]).partition("\n")
        return place.error(f"`{key}`: {cause}" if key else cause, hint)
    if given is None:
        return place.error(f"`{key}` has no value", "Give it one, or remove the key.")
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"]) or [context["expected"]]
        return place.error(f"`{key}` cannot be {quote(given)}", suggest(str(given), choices))
    wanted = _WANTED.get(kind) or re.sub(r"^\w+ | after validation.*", "", error["msg"])
    hint = "Write it in brackets, with commas." if wanted.endswith("list") else "Change the value."
    return place.error(f"`{key}` {wanted}, not {quote(given)}", hint)


def _keys(model: type[BaseModel], path: Iterable[int | str]) -> list[str]:
    """Those of the nested mapping that `path` leads to."""
    schema = model.model_json_schema()
    here = [schema]
    for step in path:
        field = str([each.get("properties", {}).get(step) for each in here])
        here = [schema["$defs"][name] for name in re.findall(r"#/\$defs/([^']+)", field)] or here
    return [key for each in here for key in each.get("properties", {})]
