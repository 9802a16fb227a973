"""What `tflm-hil estimate` found, its exit code, and estimate.json."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness.cases.readers.modelfile import model_name
from harness.core.errors import InputError
from harness.core.overwrite import FileKind
from harness.estimate.chips import Budgets, ChipEstimate
from harness.estimate.vela import NpuEstimate

FORMAT = 1
KIND = FileKind("an estimate.json", rb'\s*\{\s*"format":\s*\d+,\s*"budgets"')


@dataclass(frozen=True)
class EstimateSummary:
    budgets: Budgets
    estimates: tuple[ChipEstimate, ...]
    npus: tuple[NpuEstimate, ...] = ()
    wrong_shapes: Mapping[str, str] = field(default_factory=dict)
    """The models that get no figures, each with the cause and the fix."""

    @property
    def by_model(self) -> dict[str, list[ChipEstimate]]:
        """Each model's chips, all in the order of the first model's times."""
        models: dict[str, list[ChipEstimate]] = {}
        for each in self.estimates:
            models.setdefault(each.model, []).append(each)
        first = next(iter(models.values()), [])
        order = sorted(range(len(first)), key=lambda n: (first[n].ms is None, _time(first[n])))
        return {model: [chips[n] for n in order] for model, chips in models.items()}

    @property
    def conclusions(self) -> list[tuple[int, str]]:
        """An exit code and a sentence for each model."""
        estimated = [self._conclude(model, chips) for model, chips in self.by_model.items()]
        return estimated + [(1, f"TFLM cannot run {model}") for model in self.wrong_shapes]

    def possible_bugs(self, model: str) -> list[str]:
        """A sentence for each."""
        names = (name for each in self.by_model[model] for name in each.possible_bugs)
        return [
            f"{model} may get wrong values from CMSIS-NN, by the known bug {name}; "
            "check it with tflm-hil run"
            for name in dict.fromkeys(names)
        ]

    @property
    def exit_code(self) -> int:
        codes = {code for code, _ in self.conclusions}
        return 1 if 1 in codes else max(codes, default=0)

    def _conclude(self, model: str, chips: list[ChipEstimate]) -> tuple[int, str]:
        left = [each for each in chips if not each.is_ruled_out]
        sure = [each for each in left if not each.unknown]
        where = f"{len(sure)} of {len(chips)} chips" if len(chips) > 1 else chips[0].timing
        if all(each.refused for each in chips):
            return 1, f"TFLM cannot run {model}"
        if left and not sure:
            asked = "the budgets are" if self.budgets else "whether it fits is"
            return 2, f"{model} has a layer that is not in the cost table, so {asked} unchecked"
        if not left and len(chips) > 1:
            return 1, f"{model} {'meets the budgets on' if self.budgets else 'fits'} no chip"
        if not left:
            verb = "fit" if chips[0].too_little else "meet the budgets on"
            return 1, f"{model} does not {verb} {where}"
        if self.budgets:
            return 0, f"{model} meets the budgets on {where}"
        if all(each.fits for each in sure):
            return 0, f"{model} fits {where}"
        return 0, f"{model} is estimated; a bare core has no RAM or flash for it to fit"

    def json_text(self) -> str:
        ordered = [asdict(each) for chips in self.by_model.values() for each in chips]
        return json.dumps({"format": FORMAT, **asdict(self), "estimates": ordered}, indent=1) + "\n"


def _time(estimate: ChipEstimate) -> float:
    return estimate.cycles if estimate.ms is None else estimate.ms


def model_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, with its folder where two files share one."""
    stems = Counter(map(model_name, paths))
    names = [
        name if stems[name := model_name(path)] == 1 else f"{path.parent.as_posix()}/{name}"
        for path in paths
    ]
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f"two models are called {twice[0]}", "Give each once, or rename one.")
    return names
