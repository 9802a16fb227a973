"""A program of the user's that flashes or resets a board."""

from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, Field, ValidationInfo

from harness.core.fields import FilePath, Keys, Text


class ToolCommand(Keys):
    """A program to run, without a shell."""

    arguments: Annotated[tuple[Text, ...], Field(min_length=1)]
    """The program and its arguments. `{firmware}`, `{port}` and `{place}` are the board's."""
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 120
    """Seconds after which it is killed."""
    folder: FilePath = Path()
    """Where it runs. By default, in the folder of the file that names it."""


def _with_defaults(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, ToolCommand):
        return value
    keys = value if isinstance(value, dict) else {"arguments": value}
    arguments = keys.get("arguments")
    if not isinstance(arguments, list | tuple) or not arguments:
        raise ValueError(
            "should be a list of arguments, since no shell runs it\nWrite it as [west, flash]."
        )
    if any(isinstance(each, dict | list) for each in arguments):
        raise ValueError('has an argument that is no text\nPut it in quotes, as in "{firmware}".')
    return {"folder": (info.context or {}).get("folder", Path()).absolute(), **keys}


Command: TypeAlias = Annotated[
    ToolCommand,
    BeforeValidator(_with_defaults, json_schema_input_type=list[Text] | ToolCommand),
]
