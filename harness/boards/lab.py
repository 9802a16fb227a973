"""Which of labgrid's places a board may be at."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from harness.core.fields import Keys, Text


class LabChoice(Keys):
    """One place by its name, or any that has certain tags."""

    place: Text | None = None
    tags: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]+$")], Text] = Field({})
    serial: Text | None = None
    """The name of the serial port's resource, where a place has several."""

    @model_validator(mode="after")
    def _chooses(self) -> Self:
        if not self.filters:
            raise ValueError("needs `place` or `tags`\nWrite it as {tags: {board: nrf52840dk}}.")
        return self

    @property
    def filters(self) -> dict[str, str]:
        return self.tags | ({"name": self.place} if self.place else {})
