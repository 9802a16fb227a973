"""One exception root, split by who is at fault."""


class HilError(Exception):
    """A failure that has a cause and, where one is known, a hint."""

    exit_code = 2

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.cause = cause
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.cause}\n{self.hint}" if self.hint else self.cause


class InputError(HilError):
    """A file, name or flag from the user cannot be used."""


class RigError(HilError):
    """A probe, port, emulator or link failed. It says nothing about any kernel."""

    exit_code = 3


class BoardAbsent(RigError):
    """Its probe, port or emulator is not on this machine. Only that skips an optional board."""


class StateLost(RigError):
    """A sequence cannot go on, as the board no longer holds the model with its state."""


class DeviceError(HilError):
    """The device was reached, and gave no outputs for this model."""


class Refused(DeviceError):
    """The engine rejected the model. The cause is the device's own words."""


class Unsupported(DeviceError):
    """The firmware lacks an operator, a type or a feature that the model needs."""


class BeyondTflm(Unsupported):
    """No TFLM runs this model as it is."""


class DynamicShapes(BeyondTflm):
    """The model works out a shape as it runs, so no figure follows from the stored ones."""


class BuiltinLacks(Unsupported):
    """TFLM has what the built-in engine lacks here."""


class NoExpectedValues(Unsupported):
    """Nothing but the board itself could say what the model should give."""


class NoRoom(Unsupported):
    """The model or its arena does not fit. The cause gives the bytes needed and the bytes there."""


class Crashed(DeviceError):
    """The firmware faulted or hung while it ran this model."""


class MemoryDamaged(DeviceError):
    """The engine wrote outside its arena, or into the model."""
