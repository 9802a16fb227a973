"""Find out whether DTR or RTS keeps a board silent: many wire one of them to the reset pin."""

from harness.backends.serial.line import SerialLine
from harness.core.errors import RigError
from harness.wire.errors import LinkError, Silence
from harness.wire.greeting import greet
from harness.wire.line import Line
from harness.wire.messages import Faulted

_SECONDS = 1.5


def diagnose_reset_lines(line: SerialLine, dtr: bool, rts: bool) -> RigError | None:
    """For a board that is silent at these levels. They are as before when this returns."""
    if not line.set_lines(dtr, rts):
        return None
    for changes in ({"rts": not rts}, {"dtr": not dtr}, {"dtr": not dtr, "rts": not rts}):
        line.set_lines(**{"dtr": dtr, "rts": rts} | changes)
        answers = _answers(line)
        line.set_lines(dtr, rts)
        if answers:
            _answers(line, _SECONDS / 5)  # for what was still on its way
            if _answers(line):
                return None  # It was only slow.
            names = " and ".join(name.upper() for name in changes)
            keys = " and ".join(f"`{name}: {str(on).lower()}`" for name, on in changes.items())
            return RigError(
                f"the chip is held in reset by {names}: it talks only at the other level",
                f"Set {keys} in the board's YAML.",
            )
    return None


def _answers(line: SerialLine, seconds: float = _SECONDS) -> bool:
    try:
        greet(Line(line), seconds)
    except (Silence, LinkError):
        return False
    except (RigError, Faulted):
        pass
    return True
