"""The keys of a case in vector YAML, apart from each operator's own."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    StrictInt,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)

from harness.cases.case import Case
from harness.cases.readers.events import as_events, read_events
from harness.cases.readers.ranges import real_range
from harness.cases.task import Events, score_place
from harness.cases.user_bug import UserBug
from harness.core import limits, sizes
from harness.core.errors import InputError
from harness.core.fields import (
    NUMBER_OR_TEXT,
    Count,
    FilePath,
    Fraction,
    Keys,
    Milliseconds,
    OneOrMore,
    Real,
    Size,
    Text,
    lower,
    no_truth_value,
    spelling,
)
from harness.core.names import quote, unknown
from harness.core.yaml import loader
from harness.core.yaml.tree import Map
from harness.reference.generate.alter import Alter
from harness.reference.generate.graphs import GraphKind
from harness.reference.registry import operators

Refused: TypeAlias = Annotated[Literal["refused"], BeforeValidator(lower)]
Tolerance: TypeAlias = Annotated[
    float, Field(ge=0, allow_inf_nan=False), BeforeValidator(no_truth_value)
]
_NO_BOARDS = ("tflm", "builtin", "reference", "cmsis-nn", "tuned")
Factors: TypeAlias = OneOrMore[Real]


class CaseKeys(Keys):
    """How any case is judged."""

    atol: Tolerance = 0.0
    """Let each value differ by this much."""
    rtol: Tolerance = 0.0
    """Let each value differ by this share of the expected one."""
    max_count: Count | None = None
    """Fail above so many cycles or instructions."""
    max_arena: Size | None = None
    """Fail above so many bytes of arena."""
    max_cycles: Count | None = None
    """Fail above so many cycles: counted on silicon, estimated on an emulator."""
    max_ms: Milliseconds | None = None
    """Fail above so many milliseconds: timed on silicon, estimated on an emulator."""
    max_flash: Size | None = None
    """Fail above so many bytes of flash for the model, its kernels and the interpreter."""
    max_ram: Size | None = None
    """Fail above so many bytes of RAM for the arena, the stack and the engine's static data."""
    allowance: Fraction | None = None
    """How far the count may exceed the baseline's, such as 5%."""
    flat_output: bool = False
    """The expected values are all constant, saturated or NaN on purpose."""
    known: OneOrMore[str | dict[str, Text | UserBug]] = ()
    """Names of known bugs, or a mapping from engine or board to a bug of your own."""

    @field_validator("known", mode="before")
    @classmethod
    def _checks_own_bugs(cls, known: Any) -> Any:
        """By themselves first, as a union would hide which key is wrong."""
        for item in known if isinstance(known, list) else [known]:
            if isinstance(item, dict) and "reason" in item and set(item) <= {*UserBug.model_fields}:
                raise ValueError(
                    "the bug names no engine or board\n"
                    "Put it under one, as in `known: {tflm: {reason: ..., max_error: 1}}`."
                )
            for entry in item.values() if isinstance(item, dict) else ():
                if isinstance(entry, Map):
                    try:
                        loader.check_keys(entry, [*UserBug.model_fields])
                        loader.validate(UserBug, entry)
                    except InputError as error:
                        raise ValueError(str(error).partition(": ")[2]) from None
        return known

    @field_validator("known")
    @classmethod
    def _names_known_bugs(cls, known: tuple[Any, ...]) -> tuple[Any, ...]:
        for name in known:
            if isinstance(name, str) and name not in (listed := bug_names()):
                error = unknown("bug", name, listed)
                raise ValueError(f"{error} For a bug of your own: `known: {{tflm: REASON}}`.")
            for who, bug in name.items() if isinstance(name, dict) else ():
                if who in _NO_BOARDS and getattr(bug, "symptom", "") == "unsupported":
                    raise ValueError(
                        f"`symptom: unsupported` is for one board, and `{who}` is none\n"
                        "Put it under the board's name."
                    )
        return known

    def apply(self, case: Case, must_refuse: bool) -> Case:
        reasons = [item for item in self.known if isinstance(item, dict)]
        return replace(
            case,
            must_refuse=must_refuse,
            atol=self.atol,
            rtol=self.rtol,
            max_count=self.max_count,
            max_arena=self.max_arena,
            max_cycles=self.max_cycles,
            max_ms=self.max_ms,
            max_flash=self.max_flash,
            max_ram=self.max_ram,
            allowance=self.allowance,
            flat_output=self.flat_output,
            known_bugs=tuple(item for item in self.known if isinstance(item, str)),
            known_reasons={
                who: UserBug(reason=why) if isinstance(why, str) else why
                for item in reasons
                for who, why in item.items()
            },
        )


class OperatorKeys(CaseKeys):
    expect: Refused | None = None
    """`refused`: the case passes only if the engine rejects the model."""
    alter: Alter | None = None
    """Damage the graph, for a case that must be refused."""
    rotations: Annotated[int, Field(ge=1, le=64)] = 1
    """Invoke so many times, with the inputs' values one place further on each time."""
    graph: GraphKind | None = None
    """Put the operator into a graph of this kind, to test the memory planner."""


def _count_or_share(value: Any) -> Any:
    if type(value) is float or not isinstance(text := spelling(value), str):
        return value
    try:
        return int(text) if text.strip().isdecimal() else sizes.parse_percent(text)
    except InputError:
        raise ValueError(f"{quote(text)} is no count or share\nWrite it as 2 or 5%.") from None


def _array_or_path(value: Any, as_path: ValidatorFunctionWrapHandler) -> Any:
    """From Python, the events may be the numbers themselves."""
    is_plain = type(value) in (list, tuple, np.ndarray)
    return as_events(np.asarray(value)) if is_plain else as_path(value)


class DetectionKeys(Keys):
    """What a stream holds, and when the model's score counts as a detection."""

    events: Annotated[FilePath, WrapValidator(_array_or_path)]
    """A table with the `start` and the `end` of each event, in seconds."""
    frame_ms: Milliseconds
    """The time from one sample to the next."""
    threshold: Annotated[Real, Field(allow_inf_nan=False)]
    """A detection is a frame on which the score reaches this from below. In real units."""
    score: Annotated[int, Field(ge=0)] | None = None
    """Which of the model's scores, if it has several, from 0."""

    def events_in(self, case: Case) -> Events:
        place = score_place(case.graph, {each.output for each in case.feedback}, self.score)
        tensor = case.graph.outputs[place[0]]
        low, high = real_range(tensor) if "int" in tensor.dtype else (-math.inf, math.inf)
        if not low < self.threshold <= high:
            raise InputError(
                f"the score spans {low:.4g} to {high:.4g}, so it never rises to the threshold "
                f"{self.threshold:g}",
                "Give a real value within that, not a stored one.",
            )
        seconds = read_events(self.events) if isinstance(self.events, Path) else self.events
        return Events.of(seconds, self.frame_ms, self.threshold, place, len(case.samples))


class TaskKeys(CaseKeys):
    """How well a model must do its task."""

    min_accuracy: Fraction | None = None
    """Fail if the device chooses the label's class less often than this, such as 98%."""
    max_accuracy_drop: Fraction | None = None
    """Fail if the accuracy is further below that of `against`, such as 1% for one point."""
    max_mae: Tolerance | None = None
    """Fail above this mean absolute error from the `targets`."""
    max_rmse: Tolerance | None = None
    """Fail above this root-mean-square error from the `targets`."""
    detection: DetectionKeys | None = None
    """`events`, `frame_ms`, `threshold` and `score`: count detections. It implies `sequence`."""
    max_missed: (
        Annotated[StrictInt | float, Field(ge=0), BeforeValidator(_count_or_share), NUMBER_OR_TEXT]
        | None
    ) = None
    """Fail if more events have no detection: a count, or a share such as 5%."""
    max_false_accepts_per_hour: Tolerance | None = None
    """Fail if detections outside the events are more frequent."""

    @field_validator("detection", mode="before")
    @classmethod
    def _has_known_keys(cls, detection: Any) -> Any:
        for key in detection if isinstance(detection, dict) else ():
            if key not in DetectionKeys.model_fields:
                raise ValueError(str(unknown("key", str(key), [*DetectionKeys.model_fields])))
        return detection

    @field_validator("min_accuracy", "max_accuracy_drop")
    @classmethod
    def _is_a_share(cls, share: float | None) -> float | None:
        if share is not None and share > 1:
            raise ValueError("is over 100%\nGive an accuracy that can be met.")
        return share

    @field_validator("max_missed")
    @classmethod
    def _is_a_count_or_a_share(cls, limit: float | None) -> float | None:
        if isinstance(limit, float) and limit > 1:
            raise ValueError("is over 100%\nGive a whole number of events, or a share such as 5%.")
        return limit

    def as_sequence(self, sequence: bool | None) -> bool | None:
        """What the key `sequence` comes to, beside these."""
        if self.detection and sequence is False:
            raise InputError(
                "`detection` keeps the model's state from frame to frame, and `sequence` is false",
                "Leave `sequence` out.",
            )
        return True if self.detection else sequence

    def apply(self, case: Case, must_refuse: bool) -> Case:
        has_targets = case.target_output is not None
        for key, needs, is_there in (
            ("min_accuracy", "labels", case.classes),
            ("max_accuracy_drop", "labels", case.classes),
            ("max_accuracy_drop", "against", case.against),
            ("max_mae", "targets", has_targets),
            ("max_rmse", "targets", has_targets),
            ("detection", "inputs", not case.is_random),
            ("max_missed", "detection", self.detection or case.events),
            ("max_false_accepts_per_hour", "detection", self.detection or case.events),
        ):
            if getattr(self, key) is not None and not is_there:
                raise InputError(f"`{key}` is given, and the case has no `{needs}`", "Add that.")
        events = self.detection.events_in(case) if self.detection else case.events
        missed = self.max_missed
        return replace(
            super().apply(case, must_refuse),
            min_accuracy=self.min_accuracy,
            max_accuracy_drop=self.max_accuracy_drop,
            max_mae=self.max_mae,
            max_rmse=self.max_rmse,
            events=events,
            max_missed=events.most_missed(missed) if events and missed is not None else None,
            max_false_accepts_per_hour=self.max_false_accepts_per_hour,
        )


class ModelKeys(TaskKeys):
    model: FilePath
    """A .tflite file, or a C array of one."""
    inputs: OneOrMore[FilePath] = ()
    """A file or folder for each input, in tensor order. By default, seeded random data."""
    outputs: OneOrMore[FilePath] = ()
    """A file or folder for each expected output. By default, what the reference gives."""
    expect: Refused | OneOrMore[FilePath] | None = Field(None, union_mode="left_to_right")
    """`refused`, or the same as `outputs`."""
    samples: Annotated[int, Field(ge=1, le=limits.SAMPLES.most)] = 1
    """How many random samples to run."""
    sequence: bool | None = None
    """Keep the model's state from each sample to the next. `false` says that the firmware resets
    the model before each invoke."""
    feedback: dict[int | Text, int | Text] = Field({})
    """From output to input, by number or name: state that each invoke hands to the next."""
    labels: FilePath | None = None
    """Each sample's true class, as a number, a name or a one-hot row."""
    classes: OneOrMore[Text] = ()
    """The names of the classes in the order of the model's scores, or a file that lists them."""
    targets: FilePath | None = None
    """The true values of a regression, in real units."""
    against: FilePath | None = None
    """The float model that this one was quantized from. It runs on the same data."""
    input_scale: OneOrMore[Factors] = ()
    """The data, times this plus the offset, are the real values. For all, each input or column."""
    input_offset: OneOrMore[Factors] = ()
    """Added to the data after `input_scale`."""

    @field_validator("feedback", mode="before")
    @classmethod
    def _is_pairs(cls, feedback: Any) -> Any:
        if not isinstance(feedback, dict) or any(isinstance(v, list) for v in feedback.values()):
            raise ValueError(
                "should lead each output to one input\n"
                "Write it as {state_out: state_in}, or by number as {1: 1}."
            )
        return feedback


def bug_names() -> list[str]:
    return sorted({bug.name for spec in operators().values() for bug in spec.known_bugs})
