import io
from dataclasses import replace

import numpy as np
import pytest
from rich.console import Console

from harness.cases.model import model_case
from harness.checks.result import Layer
from harness.checks.result_parts import Accuracy
from harness.core.errors import InputError
from harness.model.graph import Quantization, Tensor
from harness.reports import blocks, comparison
from harness.reports.record import Run
from harness.reports.trend import not_in_every_run, trend
from tests.cases.models import model_of
from tests.judging import check
from tests.reports.results import GOOD, LAYERS

VECTOR = replace(GOOD, case="add/small", ops=("ADD",), layers=LAYERS[:1])


def shown(boards, cautions=()):
    console = Console(file=io.StringIO(), width=200)
    blocks.show(console, boards, cautions)
    return "\n".join(" ".join(line.split()) for line in console.file.getvalue().splitlines())


def compared(a, b):
    return shown(comparison.compare(Run(a), Run(b)), [*comparison.left_out(Run(a), Run(b))])


def test_it_gives_ratios_and_the_operators_that_gained_nothing():
    said = compared(
        (GOOD,), (replace(GOOD, board="m7", count=40, layers=(LAYERS[0], Layer(1, "MUL", 10))),)
    )
    assert "instructions 100 40 2.50 times faster" in said
    assert "1 MUL 70 10 7.00" in said
    assert "(under 2%): ADD\n" in said


def test_a_slower_layer_is_called_slower():
    said = compared((GOOD,), (replace(GOOD, count=156, layers=(LAYERS[0], Layer(1, "MUL", 126))),))
    assert "slower in B: MUL (1.80 times)\ngained nothing in B (under 2%): ADD\n" in said


def test_it_names_the_boards_that_it_leaves_out():
    assert "only in A, and not compared: m7" in compared((GOOD, replace(GOOD, board="m7")), (GOOD,))


def test_counts_of_another_unit_are_refused():
    said = compared((GOOD,), (replace(GOOD, unit="cycles"),))
    assert "the unit was instructions and is cycles" in said
    assert "1.00" not in said


def test_models_are_paired_under_other_names_and_vectors_are_not():
    said = compared((GOOD, VECTOR), (replace(GOOD, case="v2", arena_bytes=128), VECTOR))
    assert "arena, bytes 64 128 +64 (+100.0%)" in said
    with pytest.raises(InputError, match="no case in common"):
        compared((VECTOR,), (replace(VECTOR, case="add/other"),))


def test_a_float_model_and_its_quantized_version_show_their_drift(upstream):
    def run(name, data, *tensor):
        case = model_case(model_of(Tensor(*tensor)), inputs=[data], labels=[1, 1, 0], name=name)
        return (check(upstream, "host", case),)

    data = np.array([[1.0, 1.125], [0.0, 2.0], [3.0, 1.0]])
    exact = run("float", data, "float32", (1, 2))
    said = compared(exact, run("int8", data, "int8", (1, 2), Quantization((0.5,), (0,))))
    assert "accuracy 100% 66.6667% -33.33 points" in said
    assert "1 of 3 samples differ\nlargest error 0.25 steps (0.125)" in said
    assert "decisions: 1 of 3 changed" in said
    assert "the runs had other inputs" in compared(exact, run("b", data + 1, "float32", (1, 2)))


def test_the_headline_is_in_the_best_measure_that_both_sides_have():
    a = replace(GOOD, estimated_cycles=200, estimated_ms=2.0, timing="chip")
    b = replace(a, count=117, estimated_cycles=180, estimated_ms=1.8)
    headline = compared((a,), (b,)).partition("net passed passed")[2].partition("\n")[0]
    assert "estimated ms on chip 2.0 1.8 1.11 times faster" in headline


def test_a_small_difference_of_exact_counts_is_given_exactly():
    assert "100 101 +1 (+1.00%)" in compared((GOOD,), (replace(GOOD, count=101),))


def test_of_many_vectors_only_what_changed_is_shown():
    a = [replace(VECTOR, case=f"add/v{number}") for number in range(500)]
    b = [*a[:498], replace(a[498], count=300), replace(a[499], status="failed", count=None)]
    said = compared(a, b)
    assert "passed failed add/v499 1" in said
    assert "0 cases are faster in B, 1 slower and 498 the same" in said
    assert "add/v498 passed passed instructions 100 300 3.00 times slower" in said
    assert "add/v7" not in said


def test_three_runs_are_a_trend():
    runs = [
        Run((replace(GOOD, count=count), replace(VECTOR, count=count))) for count in (100, 150, 50)
    ]
    boards, page = trend(runs, "ABC"), io.BytesIO()
    assert "instructions 100 150 50 2.00 times faster ▅█▁" in shown(boards)
    assert "instructions of the 1 cases that all counted 100 150 50" in shown(boards)
    blocks.write(boards, (), page)
    assert b'points="4.0,14.0 100.0,4.0 196.0,24.0 "' in page.getvalue()


def test_many_vectors_of_several_operators_are_one_table_of_a_trend():
    run = Run(tuple(replace(GOOD, case=f"add/graph-{n}") for n in range(11)))
    (board,) = trend([run] * 3, "ABC")
    assert [block.title for block in board.blocks] == ["vectors"]
    assert "of the 11 cases that all counted 1,100" in shown([board])
    assert "no operator changed" in compared(run.results, run.results)


def test_a_trend_claims_no_change_that_it_cannot_know():
    def last_of(*results):
        return shown(trend([Run((each,)) for each in results], "ABC"))

    unmeasured = replace(GOOD, arena_bytes=None)
    for results in ((unmeasured, unmeasured, GOOD), (GOOD, GOOD, unmeasured)):
        (row,) = (line for line in last_of(*results).splitlines() if "arena" in line)
        assert "same" not in row
    fast, slow = (replace(GOOD, estimated_cycles=9, timing=chip) for chip in ("h7", "l4"))
    assert "cycles on h7 and estimated cycles on l4" in last_of(fast, fast, slow)
    hard = replace(GOOD, accuracy=Accuracy(10, 0.5, 0.5, 1), test_set="hard")
    easy = replace(GOOD, accuracy=Accuracy(10, 0.9, 0.9, 1), test_set="easy")
    assert "+40.00 points, on other data" in last_of(hard, hard, easy)


def test_a_trend_names_the_boards_that_it_leaves_out():
    both, one = Run((GOOD, replace(GOOD, board="m7", status="failed"))), Run((GOOD,))
    assert not_in_every_run([both, one, both]) == ["not in every run, and not compared: m7"]
    assert not_in_every_run([both] * 3) == []
    other = Run((replace(GOOD, board="m7"),))
    assert not_in_every_run([one, both, other]) == [
        f"not in every run, and not compared: {GOOD.board}"
    ]
