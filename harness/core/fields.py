"""Mappings in YAML, and types for the values of their keys, with what a schema should accept."""

import ast
import inspect
import itertools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationInfo,
    WithJsonSchema,
)

from harness.core import sizes
from harness.core.errors import InputError
from harness.core.yaml.tree import WrittenFloat, WrittenInt

T = TypeVar("T")


class Keys(BaseModel):
    """A mapping in YAML. The docstring under each field is its description."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, protected_namespaces=(), defer_build=True
    )

    @classmethod
    def descriptions(cls) -> dict[str, str]:
        """Read from the source on demand. pydantic would do that in every start."""
        found = {}
        for base in reversed(cls.__mro__[: cls.__mro__.index(Keys)]):
            (definition,) = ast.parse(inspect.getsource(base)).body
            for pair in itertools.pairwise(ast.iter_child_nodes(definition)):
                match pair:
                    case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                        found[key] = inspect.cleandoc(text)
        return found

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        made = handler(schema)
        keys = handler.resolve_ref_schema(made)["properties"]
        for key, text in cls.descriptions().items():
            keys[key]["description"] = text
        return made


def spelling(value: Any) -> Any:
    """A number or truth value as it was written. Anything else stays as it is."""
    if isinstance(value, WrittenInt | WrittenFloat):
        return value.text
    return str(value).lower() if isinstance(value, int | float) else value


def no_truth_value(value: Any) -> Any:
    """pydantic would take `true` for the number 1."""
    return spelling(value) if isinstance(value, bool) else value


def lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def upper(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    """One item needs no brackets."""
    return value if isinstance(value, list | tuple) or value is None else [value]


def relative_to(folder: Path, written: str) -> Path:
    """A path from a file in `folder`, which may have been written on Windows."""
    if not written or "\0" in written:
        raise ValueError(f"{written!r} is not a path\nName a file.")
    return folder / os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 - never raises


def _path(value: Any, info: ValidationInfo) -> Any:
    value = spelling(value)
    if isinstance(value, str):
        return relative_to((info.context or {}).get("folder", Path()), value)
    if not isinstance(value, Path):
        raise ValueError("should be a path\nName a file.")
    return value


def _parsed(parse: Callable[[str], Any]) -> BeforeValidator:
    def read(value: Any) -> Any:
        # YAML gives no plain float, so this one is a finished value from Python.
        if type(value) is float or not isinstance(text := spelling(value), str):
            return value
        try:
            return parse(text)
        except InputError as error:
            raise ValueError(str(error)) from None

    return BeforeValidator(read)


NUMBER_OR_TEXT = WithJsonSchema({"type": ["number", "string"]})
_PERCENT = WithJsonSchema({"anyOf": [{"type": "string", "pattern": r"^[\d.]+\s*%$"}, {"const": 0}]})

BARE_ITEM = Field(json_schema_extra={"x-one-or-more": True})
"""Tells the schema that a validator takes one item in place of the list."""

OneOrMore: TypeAlias = Annotated[tuple[T, ...], BeforeValidator(_as_list), BARE_ITEM]
Text: TypeAlias = Annotated[str, Field(min_length=1), BeforeValidator(spelling), NUMBER_OR_TEXT]
FilePath: TypeAlias = Annotated[Path, BeforeValidator(_path), WithJsonSchema({"type": "string"})]
Size: TypeAlias = Annotated[int, Field(gt=0), _parsed(sizes.parse_size), NUMBER_OR_TEXT]
Count: TypeAlias = Annotated[int, Field(gt=0), _parsed(sizes.parse_count), NUMBER_OR_TEXT]
Hertz: TypeAlias = Annotated[int, Field(gt=0), _parsed(sizes.parse_frequency), NUMBER_OR_TEXT]
Fraction: TypeAlias = Annotated[float, Field(ge=0), _parsed(sizes.parse_percent), _PERCENT]
Real: TypeAlias = Annotated[float, _parsed(sizes.parse_real), NUMBER_OR_TEXT]
Milliseconds: TypeAlias = Annotated[
    float, Field(gt=0, allow_inf_nan=False), _parsed(sizes.parse_milliseconds), NUMBER_OR_TEXT
]
