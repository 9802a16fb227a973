"""`tflm-hil estimate`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

T = TypeVar("T")


def command(
    models: Annotated[
        list[Path], typer.Argument(metavar="MODEL...", help="A .tflite, or a C array of one.")
    ],
    timing: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this chip, core, timing file or NPU. Repeatable."),
    ] = None,
    clock: Annotated[
        str | None,
        typer.Option(metavar="HZ", help="Run the chips that can at this clock, such as 64MHz."),
    ] = None,
    costs: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table from `calibrate`, in place of the shipped ones."
        ),
    ] = None,
    max_ms: Annotated[
        str | None,
        typer.Option(metavar="X", help="The budget for one invoke, such as 20 or 500us."),
    ] = None,
    max_ram: Annotated[
        str | None, typer.Option(metavar="SIZE", help="That for the arena, stack and statics.")
    ] = None,
    max_flash: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="That for the model, kernels and interpreter."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write estimate.json and estimate.html here.")
    ] = None,
) -> None:
    """Predict TFLM's time, RAM and flash for models on each chip, with no board or compiler.

    It exits 1 if a model fits no chip, or meets the budgets on none.
    """
    from dataclasses import replace

    from harness.cases.readers.modelfile import models_in, read_model
    from harness.core import atomic, overwrite, sizes
    from harness.core.errors import InputError
    from harness.core.reading import blame
    from harness.estimate import summary, targets, vela
    from harness.estimate.chips import Budgets, estimate_model
    from harness.estimate.refusals import wrong_shapes
    from harness.reports import chips as report
    from harness.reports.terminal import open_console, say

    def parsed(flag: str, text: str | None, parse: Callable[[str], T]) -> T | None:
        with blame(flag):
            value = None if text is None else parse(text)
            if text is not None and not value:
                raise InputError("it must be above 0", "Leave the flag out to set no limit.")
        return value

    clock_hz = parsed("--clock", clock, sizes.parse_frequency)
    budgets = Budgets(
        parsed("--max-ms", max_ms, sizes.parse_milliseconds),
        parsed("--max-ram", max_ram, sizes.parse_size),
        parsed("--max-flash", max_flash, sizes.parse_size),
    )
    chips, npus = targets.choose(timing or [], clock_hz, costs, budgets.max_ms is not None)
    if not chips and (budgets or clock or costs):
        raise InputError(
            "budgets, --clock and --costs apply to chips, and only NPUs are named",
            "Add a chip with --timing.",
        )
    models = [each for path in models for each in models_in(path)]
    read = {
        name: read_model(path)
        for name, path in zip(summary.model_names(models), models, strict=True)
    }
    if out:
        overwrite.check(out / "estimate.json", summary.KIND)
        overwrite.check(out / "estimate.html", report.PAGE)
        atomic.check_writable(out)

    wrong = {name: why for name in read if (why := wrong_shapes(name, read[name][1]))}
    read = {name: model for name, model in read.items() if name not in wrong}
    estimates = [
        each
        for name, (data, graph) in read.items()
        for each in estimate_model(name, graph, len(data), chips, budgets)
    ]
    found, console = summary.EstimateSummary(budgets, tuple(estimates), (), wrong), open_console()
    report.show_chips(console, found)
    if npus and read:
        compiled = (vela.compile_for(npu, name, read[name][0]) for npu in npus for name in read)
        found = replace(found, npus=tuple(compiled))
        report.show_npus(console, found.npus)
    elif read and not timing and not vela.has_vela():
        say(console, f"\nFor Arm's Ethos-U NPUs too: {vela.INSTALL_VELA}", "dim")
    if out:
        atomic.write_text(out / "estimate.json", found.json_text())
        with atomic.replacing(out / "estimate.html") as file:
            report.write_page(found, file)
        say(console, f"\nthe page is {out / 'estimate.html'}")
    report.show_conclusions(console, found)
    if timing and (failed := [each for each in found.npus if each.error and not each.cpu_layers]):
        raise InputError(f"no figures for {failed[0].model} on {failed[0].npu}: {failed[0].error}")
    raise typer.Exit(found.exit_code)
