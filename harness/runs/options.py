"""The options of a run, declared once for the command and for pytest.

A field here is a flag of `tflm-hil run`, its `--hil-` twin and its ini setting. It reaches the
field of the same name in `RigSettings` and in `CheckOptions`.

The pytest plugin reads this file before it knows whether a project uses tflm-hil, so at its top
it imports the standard library alone.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Self, get_args


@dataclass(frozen=True)
class Flag:
    name: str
    help: str
    metavar: str = ""
    """Empty for a switch."""
    parse: Callable[[str], object] = str
    """Raises `ValueError` with what to give instead, or `InputError`."""
    short: str = ""
    repeatable: bool = False
    is_pair: bool = False
    """A switch that has an off half, as `--no-strict`. Given neither, its field is None."""
    in_pytest: bool = True
    replayed: bool = True
    """Whether the command that runs a failed case again needs it."""

    @property
    def ini_key(self) -> str:
        return f"hil_{self.name.removeprefix('--').replace('-', '_')}"

    @property
    def off(self) -> str:
        return f"--no-{self.name[2:]}"

    def is_path(self, text: str) -> bool:
        if self.metavar == "NAME|FILE":
            return text.lower().endswith((".yaml", ".yml"))
        if self.parse is _counterpart:
            return text.lower() != "litert"
        return self.parse is Path or (self.metavar.endswith(",...|FILE") and "," not in text)


def _whole(text: str) -> int:
    if not text.removeprefix("-").isdecimal():
        raise ValueError("a whole number")
    return int(text)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ValueError("a whole number, 1 or more")
    return int(text)


def _tolerance(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not (math.isfinite(value) and value >= 0):
        raise ValueError("a finite number, 0 or more")
    return value


def _percent(text: str) -> float:
    from harness.core.sizes import parse_percent

    return parse_percent(text)


def _frequency(text: str) -> int:
    from harness.core.sizes import parse_frequency

    if not (hertz := parse_frequency(text)):
        raise ValueError("a clock such as 80MHz")
    return hertz


def _accuracy(text: str) -> float:
    if (share := _percent(text)) > 1:
        raise ValueError("100% or less")
    return share


def _real(text: str) -> float:
    from harness.core.sizes import parse_real

    return parse_real(text)


def _reals(text: str) -> float | tuple[float, ...]:
    return tuple(map(_real, text.split(","))) if "," in text else _real(text)


def _counterpart(text: str) -> str:
    return "litert" if text.lower() == "litert" else text


def _memory(text: str) -> str:
    if text.lower() not in ("ram", "flash"):
        raise ValueError("ram or flash")
    return text.lower()


@dataclass(frozen=True)
class RunOptions:
    boards: Annotated[
        tuple[str, ...],
        Flag(
            "--board",
            "A board that `tflm-hil boards` lists, or a board file.",
            "NAME|FILE",
            short="-b",
            repeatable=True,
            replayed=False,
        ),
    ] = ()
    matrix: Annotated[
        Path | None,
        Flag("--matrix", "Boards, vectors and baseline. A board by name picks one.", "FILE", Path),
    ] = None
    firmware: Annotated[
        Path | None, Flag("--firmware", "In place of the board's own image.", "ELF", Path)
    ] = None
    select: Annotated[
        str | None,
        Flag(
            "-k",
            "Only cases whose names match, as in pytest: 'conv and not int16'.",
            "EXPRESSION",
            in_pytest=False,
            replayed=False,
        ),
    ] = None
    seed: Annotated[int, Flag("--seed", "For all random data. Default: 0.", "N", _whole)] = 0
    out: Annotated[
        Path | None,
        Flag("--out", "Write results.json, reports and logs here.", "DIR", Path, replayed=False),
    ] = None

    inputs: Annotated[
        tuple[Path, ...],
        Flag(
            "--input",
            "For one model: each input, in tensor order. Default: random.",
            "FILE",
            Path,
            repeatable=True,
        ),
    ] = ()
    expect: Annotated[
        tuple[Path, ...],
        Flag(
            "--expect",
            "For one model: each output, in tensor order.",
            "FILE",
            Path,
            repeatable=True,
        ),
    ] = ()
    samples: Annotated[
        int, Flag("--samples", "For one model: how many random inputs. Default: 1.", "N", _positive)
    ] = 1
    sequence: Annotated[
        bool | None,
        Flag(
            "--sequence",
            "For one model: keep its state between samples; or, the firmware resets it. "
            "Default: check both.",
            is_pair=True,
        ),
    ] = None
    input_scale: Annotated[
        tuple[float | tuple[float, ...], ...],
        Flag(
            "--input-scale",
            "The data, times this plus the offset, are the real values. Such as 1/255, "
            "or 1/4,1/2000 for two columns.",
            "X",
            _reals,
            repeatable=True,
        ),
    ] = ()
    input_offset: Annotated[
        tuple[float | tuple[float, ...], ...],
        Flag("--input-offset", "Added to the data after the scale.", "X", _reals, repeatable=True),
    ] = ()
    targets: Annotated[
        Path | None, Flag("--targets", "The true values of a regression.", "FILE", Path)
    ] = None
    labels: Annotated[
        Path | None,
        Flag("--labels", "Each sample's class: a number, a name or a one-hot row.", "FILE", Path),
    ] = None
    classes: Annotated[
        str | None,
        Flag("--classes", "The classes in the order of the model's scores.", "A,B,...|FILE"),
    ] = None
    min_accuracy: Annotated[
        float | None,
        Flag("--min-accuracy", "Fail if the device is right less often.", "N%", _accuracy),
    ] = None
    save_outputs: Annotated[
        Path | None,
        Flag(
            "--save-outputs",
            "Keep what each board computed, as DIR/BOARD/CASE/output0.npy...",
            "DIR",
            Path,
            replayed=False,
        ),
    ] = None
    against: Annotated[
        tuple[str, ...],
        Flag(
            "--against",
            "Run the float model on the same data, or show where desktop LiteRT differs.",
            "FLOAT.tflite|litert",
            _counterpart,
            repeatable=True,
        ),
    ] = ()

    atol: Annotated[float, Flag("--atol", "Allow this absolute error.", "X", _tolerance)] = 0.0
    rtol: Annotated[float, Flag("--rtol", "Allow this relative error.", "X", _tolerance)] = 0.0
    every_layer: Annotated[
        bool | None,
        Flag(
            "--every-layer",
            "Compare the layers of all samples, or of none. Default: of the first 10.",
            is_pair=True,
        ),
    ] = None
    twice: Annotated[
        bool | None,
        Flag(
            "--twice",
            "Run all samples again with another fill, or none. Default: the first 10.",
            is_pair=True,
        ),
    ] = None
    strict: Annotated[
        bool | None,
        Flag(
            "--strict",
            "Every case that cannot run fails, or none. Default: your own do.",
            is_pair=True,
        ),
    ] = None
    no_known: Annotated[bool, Flag("--no-known", "A known bug fails.")] = False
    fail_on_warning: Annotated[
        bool | None,
        Flag(
            "--fail-on-warning",
            "Exit 2 if something that was asked for went unchecked. Default: on.",
            is_pair=True,
            replayed=False,
        ),
    ] = None
    references: Annotated[
        tuple[Path, ...],
        Flag(
            "--reference",
            "Run this first, for harness.register_reference.",
            "FILE.py",
            Path,
            repeatable=True,
        ),
    ] = ()

    baseline: Annotated[
        Path | None,
        Flag("--baseline", "Fail where a count, a size or an accuracy is worse.", "FILE", Path),
    ] = None
    save_baseline: Annotated[
        Path | None,
        Flag(
            "--save-baseline",
            "Enter the cases that pass; keep the rest.",
            "FILE",
            Path,
            replayed=False,
        ),
    ] = None
    accept_failures: Annotated[
        bool,
        Flag(
            "--accept-failures",
            "With --save-baseline: enter each failure too, to be `known` from then on.",
            replayed=False,
        ),
    ] = False
    allowance: Annotated[
        float | None,
        Flag("--allowance", "Growth that passes. Default: 1%, or 3% of cycles.", "N%", _percent),
    ] = None

    timing: Annotated[
        str | None,
        Flag("--timing", "Price an emulated run as this chip, such as stm32l4r5.", "NAME|FILE"),
    ] = None
    clock: Annotated[
        int | None,
        Flag("--clock", "The core's clock, such as 80MHz. Default: the chip's.", "HZ", _frequency),
    ] = None
    coverage_file: Annotated[
        Path | None,
        Flag("--coverage", "Write LCOV of what ran on an emulator.", "FILE", Path, replayed=False),
    ] = None

    model_in: Annotated[
        str | None,
        Flag("--model-in", "Where models lie. Default: in RAM, if they fit.", "ram|flash", _memory),
    ] = None
    allow_erase: Annotated[
        bool, Flag("--allow-erase", "Erase a whole chip if it is locked.", replayed=False)
    ] = False
    serial_only: Annotated[
        bool, Flag("--serial-only", "Send even large data over the serial line.")
    ] = False
    jobs: Annotated[
        int | None,
        Flag(
            "-j",
            "Emulators for each board. Default: a share of the cores; one for an image of TFLM.",
            "N",
            _positive,
            in_pytest=False,
            replayed=False,
        ),
    ] = None
    verbose: Annotated[
        bool,
        Flag(
            "--verbose",
            "Show every result, and trace the wire.",
            short="-v",
            in_pytest=False,
            replayed=False,
        ),
    ] = False

    typed: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)
    """The words that gave each field, for the replay command."""

    @classmethod
    def parse(cls, given: Mapping[str, bool | str | Sequence[str] | None]) -> Self:
        """From each field's text, as a front end got it."""
        typed: dict[str, Sequence[str]] = {}
        values: dict[str, Any] = {}
        for name, value in given.items():
            flag = FLAGS[name]
            if isinstance(value, bool):
                if value or flag.is_pair:
                    typed[name] = [flag.name if value else flag.off]
                values[name] = value
            elif value is not None and (texts := [value] if isinstance(value, str) else value):
                parsed = _parsed(flag, texts)
                values[name] = parsed if flag.repeatable else parsed[0]
                typed[name] = [word for text in texts for word in (flag.name, text)]
        return cls(**values, typed=typed)


def _parsed(flag: Flag, texts: Sequence[str]) -> tuple[object, ...]:
    from harness.core.errors import InputError
    from harness.core.names import quote

    if len(texts) > 1 and not flag.repeatable:
        raise InputError(
            f"{flag.name} takes one value, and is given {len(texts)} times", "Give one."
        )
    values = []
    for text in texts:
        try:
            if not text.strip() and flag.name != "-k":
                raise ValueError("a value; a variable may be unset")
            values.append(flag.parse(text))
        except ValueError as error:
            raise InputError(f"{flag.name} cannot be {quote(text)}", f"Give {error}.") from None
        except InputError as error:
            raise InputError(f"{flag.name}: {error.cause}", error.hint) from None
    return tuple(values)


FLAGS: Mapping[str, Flag] = {
    each.name: get_args(each.type)[1] for each in fields(RunOptions) if each.name != "typed"
}
