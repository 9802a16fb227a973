"""Write the pages of docs/reference from the code: `python -m docs.generate`."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer
from pydantic.fields import FieldInfo

from harness.boards.board import shipped_boards
from harness.boards.kinds import KINDS, backends_taking
from harness.boards.matrix import MatrixFile
from harness.boards.timing import FlashAccess, FlashCache, Timing
from harness.cases.load import load_cases
from harness.cases.user_bug import UserBug
from harness.cases.vectors.keys import CaseKeys, DetectionKeys, ModelKeys, OperatorKeys
from harness.cli.main import application
from harness.core.fields import Keys
from harness.reference.generate.params import Params
from harness.reference.registry import operators
from harness.reference.spec import KnownBug, OpSpec
from harness.runs.options import FLAGS

FOLDER = Path(__file__).with_name("reference")
_MARK = "<!-- Generated from the code by `make docs`. -->"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = (" ".join(str(cell).split()).replace("|", "\\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def _code(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "A flag with an ini setting also works in [pytest](../pytest.md), with `--hil-` in place "
        "of its dashes. [Verdicts](../verdicts.md) has the exit codes."
    )
    settings = {flag.name: flag.ini_key for flag in FLAGS.values() if flag.in_pytest}
    group: Any = typer.main.get_command(application())
    for name, command in group.commands.items():
        yield f"## tflm-hil {name}"
        yield "\n".join(line.strip() for line in command.help.splitlines())
        rows = [
            (_usage(each), each.help or "", _code(settings[o] for o in each.opts if o in settings))
            for each in command.params
        ]
        width = 3 if name == "run" else 2
        if rows:
            yield _table(("", "meaning", "ini setting")[:width], (row[:width] for row in rows))


def _usage(parameter: Any) -> str:
    value = parameter.metavar or ""
    if parameter.param_type_name == "argument":
        return f"`{value or parameter.name.upper()}`".replace("|", "`, `")
    return f"`{' '.join(filter(None, [', '.join(parameter.opts), value.replace('|', ' or ')]))}`"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return _code([str(field.default).lower()]) if field.default else ""


def _keys_table(model: type[Keys], without: type[Keys] = Keys) -> str:
    rows = [
        (f"`{key}`", _default(field), model.descriptions().get(key, ""))
        for key, field in model.model_fields.items()
        if key not in without.model_fields
    ]
    return _table(("key", "default", "meaning"), rows)


def _board_keys() -> str:
    fields: dict[str, FieldInfo] = {}
    meanings: dict[str, str] = {}
    for kind in KINDS.values():
        fields |= {key: field for key, field in kind.model_fields.items() if key not in fields}
        meanings = kind.descriptions() | meanings
    rows = [
        (f"`{key}`", _default(field), ", ".join(backends_taking(key)), meanings.get(key, ""))
        for key, field in fields.items()
    ]
    return _table(("key", "default", "backends", "meaning"), rows).replace(", ".join(KINDS), "all")


def _keys() -> Iterator[str]:
    yield "# YAML keys"
    yield "[File formats](../file-formats.md) shows the files that hold them."
    sections = {
        "Any case": _keys_table(CaseKeys),
        "A bug of your own, in `known`": _keys_table(UserBug),
        "A case with a model": _keys_table(ModelKeys, CaseKeys),
        "Its `detection`": _keys_table(DetectionKeys),
        "A case with an operator": _keys_table(OperatorKeys, CaseKeys),
        "A board": _board_keys(),
        "A matrix": _keys_table(MatrixFile),
        "A timing file": _keys_table(Timing),
        "Its `flash_access`": _keys_table(FlashAccess),
        "A cache in it": _keys_table(FlashCache),
        "Shipped boards": _table(
            ("name", "backend", "what it is"),
            ((f"`{name}`", b.backend, b.description) for name, b in shipped_boards().items()),
        ),
    }
    for title, table in sections.items():
        yield from (f"## {title}", table)


def _operators() -> Iterator[str]:
    specs = operators().values()
    vectors = [source.name.partition("/")[0] for source in load_cases()]
    yield "# Operator table"
    yield (
        f"The NumPy reference has these {len(specs)} operators, with {len(vectors):,} vectors. "
        "They cover all that TFLM's resolver offers, but for the NPU's `ethos-u`. Types are those "
        "of the first input. [Operators](../operators.md) has the keys that all share."
    )
    yield _table(
        ("operator", "types", "keys", "vectors", "float32 may differ because"),
        (
            (
                spec.name if spec.in_tflm else f"{spec.name} (not in TFLM)",
                ", ".join(spec.dtypes),
                _code(key for key in spec.params.model_fields if key not in Params.model_fields),
                vectors.count(spec.name.lower()),
                spec.error_bound.reason if spec.error_bound else "",
            )
            for spec in specs
        ),
    )


def _excuses(bug: KnownBug) -> str:
    narrowed = [
        bug.predict and "the values that it predicts",
        bug.elements and "certain elements",
        bug.max_error is not None and f"an error up to {bug.max_error:g}",
        bug.reproducer and "wrong values, on a build where its reproducer shows it",
        "crash" in bug.symptoms and "a crash",
        "missing-refusal" in bug.symptoms and "a missing refusal",
    ]
    return "; ".join(words for words in narrowed if words)


def _known_bugs() -> Iterator[str]:
    found: dict[str, tuple[KnownBug, list[OpSpec]]] = {}
    for spec in operators().values():
        for bug in spec.known_bugs:
            found.setdefault(bug.name, (bug, []))[1].append(spec)
    rows = [
        (bug, (f"`{bug.name}`", ", ".join(spec.name for spec in specs), bug.kernels, bug.reason))
        for bug, specs in found.values()
    ]
    yield "# Known bugs of TFLM"
    yield "[Verdicts](../verdicts.md#known-bugs) says when one makes a result `known`."
    yield _table(
        ("name", "operator", "kernels", "what goes wrong", "excuses", "seen in", "fixed in"),
        ((*row, _excuses(b), b.seen, b.fixed) for b, row in rows if b.symptoms != ("refusal",)),
    )
    yield "## Limits"
    yield "TFLM refuses these valid cases, which makes them `unsupported`."
    yield _table(
        ("name", "operator", "kernels", "what it refuses"),
        (row for bug, row in rows if bug.symptoms == ("refusal",)),
    )


_PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "commands.md": _commands,
    "keys.md": _keys,
    "operators.md": _operators,
    "known-bugs.md": _known_bugs,
}


def main() -> int:
    """With `--check` it writes nothing, and fails if a page is out of date."""
    pages = {FOLDER / name: "\n\n".join([_MARK, *page()]) + "\n" for name, page in _PAGES.items()}
    stale = [
        path for path, text in pages.items() if not path.exists() or path.read_text("utf-8") != text
    ]
    if stale and "--check" in sys.argv:
        print(f"out of date: {', '.join(path.name for path in stale)}; run `make docs`")
        return 1
    for path in stale:
        path.write_text(pages[path], "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
