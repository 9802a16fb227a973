"""One exception root, split by who is at fault."""


class HilError(Exception):
    """A failure that has a cause and, where one is known, a mend."""

    def __init__(self, cause: str, mend: str = "") -> None:
        super().__init__(cause, mend)
        self.cause = cause
        self.mend = mend

    def __str__(self) -> str:
        return f"{self.cause}\n{self.mend}" if self.mend else self.cause


class InputError(HilError):
    """A file, name or flag from the user cannot be used."""


class RigError(HilError):
    """A probe, port, emulator or link failed. It says nothing about any kernel."""


class DeviceError(HilError):
    """The device was reached, and gave no outputs for this model."""


class Refused(DeviceError):
    """The engine rejected the model. The cause is the device's own words."""


class Unsupported(DeviceError):
    """The firmware lacks an operator, a type or a feature that the model needs."""


class NoRoom(Unsupported):
    """The model or its arena does not fit. The cause gives the bytes needed and the bytes there."""


class Crashed(DeviceError):
    """The firmware faulted or hung while it ran this model."""


class MemoryDamaged(DeviceError):
    """The engine wrote outside its arena, or into the model."""
