"""The entries of a vector YAML file, and the cases that they stand for."""

import pickle
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness.cases.case import Case
from harness.cases.feedback import feedback_case
from harness.cases.readers.modelfile import model_name
from harness.cases.readers.npyfile import split_key
from harness.cases.vectors.keys import ModelKeys
from harness.cases.vectors.operator import OperatorPlan, case_name, find_operator
from harness.cases.vectors.sweep import Sweep
from harness.core import cache, limits
from harness.core.fields import relative_to, spelling
from harness.core.names import quote
from harness.core.reading import blame, require
from harness.core.yaml import loader
from harness.core.yaml.tree import Map, Place, Seq
from harness.reference.spec import OpSpec

_LONGEST_NAME = 200
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e]")
_EXAMPLE = "Write `- {name: small, shape: [1, 4, 4, 1], ...}` or `- {model: my.tflite}`."


@dataclass(frozen=True)
class ModelPlan:
    """Keys that have been validated, and name files that exist."""

    keys: ModelKeys
    place: Place

    @classmethod
    def of(cls, mapping: Map) -> "ModelPlan":
        loader.check_keys(mapping, {*ModelKeys.model_fields, "name", "sweep"})
        keys = loader.validate(ModelKeys, mapping)
        if keys.outputs and keys.expect:
            raise mapping.at("expect").error("both `expect` and `outputs` are given", "Keep one.")
        for key in ("model", "inputs", "outputs", "expect", "labels", "targets", "against"):
            value = getattr(keys, key)
            for path in value if isinstance(value, tuple) else [value]:
                if isinstance(path, Path):
                    with blame(mapping.at(key)):
                        require(split_key(path)[0])
        return cls(keys, mapping.place)

    def build(self, name: str, seed: int) -> Case:
        keys = self.keys
        with blame(self.place):
            case = feedback_case(
                keys.model,
                keys.feedback,
                inputs=keys.inputs,
                expect=keys.expect if isinstance(keys.expect, tuple) else keys.outputs,
                seed=seed,
                samples=keys.samples,
                sequence=keys.as_sequence(keys.sequence),
                name=name,
                labels=keys.labels,
                classes=self._classes(),
                against=keys.against,
                targets=keys.targets,
                beside=[keys.detection.events] if keys.detection else (),
                input_scale=keys.input_scale,
                input_offset=keys.input_offset,
            )
            return keys.apply(case, must_refuse=keys.expect == "refused")

    def _classes(self) -> tuple[str, ...]:
        classes = self.keys.classes
        is_file = len(classes) == 1 and "," not in classes[0] and "\0" not in classes[0]
        return (str(relative_to(self.place.path.parent, classes[0])),) if is_file else classes


@dataclass(frozen=True, slots=True)
class Entry:
    """One item of `cases`."""

    sweep: Sweep
    file_op: OpSpec | None
    key: bytes
    """Stands for this item, its file's path and all that the file says."""

    def plan(self, index: int) -> tuple[str, OperatorPlan | ModelPlan]:
        """The name and the validated keys of one combination."""
        keys, suffix = self.sweep.combination(index)
        if "model" in keys:
            plan = ModelPlan.of(keys.without("name"))
            name = _name(keys) if "name" in keys else model_name(plan.keys.model)
            is_named_twice = "name" not in keys and suffix == f"-{name.lower()}"
            return (name if is_named_twice else name + suffix), plan
        spec = _operator(keys) or self.file_op
        if spec is None:
            if "shape" not in keys:
                loader.check_keys(keys, {*ModelKeys.model_fields, "name", "op", "sweep"})
            raise keys.place.error(
                "the case has neither `op` nor `model`",
                "Name an operator here or at the top of the file, or a model.",
            )
        operator_plan = OperatorPlan.of(spec, keys.without("name", "op"))
        return case_name(spec, _name(keys)) + suffix, operator_plan

    def listing(self) -> list[tuple[str, Place, Path | None]]:
        """Validates each combination, and gives its name, its place and any model."""

        def validate() -> list[tuple[str, Place, Path | None]]:
            return [
                (name, plan.place, plan.keys.model if isinstance(plan, ModelPlan) else None)
                for name, plan in map(self.plan, range(self.sweep.count))
            ]

        names_files = "model" in self.sweep.combination(0)[0]
        return validate() if names_files else cache.remembered(validate, "listing", self.key)

    def build(self, index: int, seed: int) -> Case:
        name, plan = self.plan(index)
        return replace(plan.build(name, seed), source=plan.place.path)

    def vector(self, index: int, seed: int) -> Case:
        """As `build`, for an operator. A seed other than the default is seldom used twice."""
        build = partial(self.build, index, seed)
        return build() if seed else cache.remembered(build, "vector", self.key, str(index))


def load_document(path: Path) -> Map:
    return loader.load(path, "cases:")


def describes_boards(document: Map) -> bool:
    return "cases" not in document and bool({"boards", "backend", "extends"} & set(document))


def entries(document: Map) -> list[Entry]:
    if describes_boards(document):
        raise document.place.error(
            "this file describes boards, not vectors", "Give it with --matrix or --board."
        )
    loader.check_keys(document, ("op", "cases", "format"))
    cases = document.get("cases")
    if not isinstance(cases, Seq) or not cases:
        raise document.at("cases").error("`cases` should list at least one case", _EXAMPLE)
    limits.CASES.check(len(cases), f"{document.at('cases')}: the file")
    for index, case in enumerate(cases):
        if not isinstance(case, Map):
            raise cases.at(index).error(f"a case should be a mapping, not {quote(case)}", _EXAMPLE)
    file_op = _operator(document)
    whole = cache.digest(pickle.dumps(document))
    return [Entry(Sweep(case), file_op, b"%b%d" % (whole, n)) for n, case in enumerate(cases)]


def _operator(mapping: Map) -> OpSpec | None:
    if "op" not in mapping:
        return None
    name = mapping["op"]
    with blame(mapping.at("op")):
        return find_operator(name if isinstance(name, str) else quote(name))


def _name(keys: Map) -> str:
    name = spelling(keys.get("name"))
    if name is None:
        raise keys.at("name").error("the case has no `name`", "Add one: it seeds the case's data.")
    if not (isinstance(name, str) and name.strip()) or _CONTROL.search(name):
        raise keys.at("name").error(f"{quote(name)} cannot name a case", "Use one line of text.")
    if len(name) > _LONGEST_NAME:
        raise keys.at("name").error(
            f"the name has {len(name)} characters", f"Use at most {_LONGEST_NAME}."
        )
    return unicodedata.normalize("NFC", name)
