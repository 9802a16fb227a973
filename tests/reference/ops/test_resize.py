import math

import numpy as np
import pytest

from harness.reference.registry import operators
from tests.reference.worked import arrays, example, gives


def row(op, values, width, rounding="double", **keys):
    shape = [1, 1, len(values), 1]
    (output,) = arrays(op, rounding, shape=shape, values=values, size=[1, width], **keys)
    return output.ravel().tolist()


@pytest.mark.parametrize("dtype", ["float32", "int8", "int16"])
@pytest.mark.parametrize(
    ("flag", "width", "wanted"),
    [
        ({}, 4, [0, 20, 40, 40]),  # Positions 0, 0.5, 1, 1.5.
        ({"half_pixel_centers": True}, 4, [0, 10, 30, 40]),  # -0.25, 0.25, 0.75, 1.25.
        ({"align_corners": True}, 5, [0, 10, 20, 30, 40]),
        ({"align_corners": True}, 1, [0]),
        ({"half_pixel_centers": True}, 1, [20]),
    ],
)
def test_bilinear_samples_where_its_flags_say(dtype, flag, width, wanted):
    assert row("RESIZE_BILINEAR", [0, 40], width, dtype=dtype, **flag) == wanted


def test_bilinear_mixes_four_pixels_and_keeps_channels_apart():
    values = [0, 100, 4, 100, 8, 0, 20, 0]
    keys = {"shape": [1, 2, 2, 2], "values": values, "size": [3, 3], "align_corners": True}
    assert gives("RESIZE_BILINEAR", **keys) == [
        [
            [[0, 100], [2, 100], [4, 100]],
            [[4, 50], [8, 50], [12, 50]],
            [[8, 0], [14, 0], [20, 0]],
        ]
    ]


@pytest.mark.parametrize(
    ("rounding", "wanted"),
    [("double", [-2, -2, -1, -1, 0, 1, 1, 1]), ("single", [-2, -1, -1, 0, 0, 1, 1, 1])],
)
def test_ties_go_away_from_zero_or_upward(rounding, wanted):
    assert row("RESIZE_BILINEAR", [-2, -1, 0, 1], 8, rounding) == wanted


def test_integer_positions_have_ten_fraction_bits():
    # The step of 2/3 becomes 683/1024, and 30000 * 683 / 1024 is 20009.8.
    assert row("RESIZE_BILINEAR", [0, 30000], 3, dtype="int16") == [0, 20010, 30000]


def test_an_infinity_with_no_weight_gives_nan():
    first, middle, *_ = row("RESIZE_BILINEAR", [math.inf, 1], 4, dtype="float32")
    assert math.isnan(first)
    assert math.isnan(middle)  # Its row, the only one, is also the row after, with a weight of 0.


def test_one_pixel_fills_the_output_and_the_bug_covers_only_what_upstream_gets_wrong():
    keys = {"shape": [1, 1, 1, 1], "values": [100], "size": [96, 96]}
    assert (arrays("RESIZE_BILINEAR", **keys)[0] == 100).all()
    built = example("RESIZE_BILINEAR", **keys)
    bug, node = operators()["RESIZE_BILINEAR"].known_bugs[0], built.graph.main.nodes[0]
    mask = bug.elements(node, built.samples[0])
    assert mask.sum() == 380
    assert not mask[0, :94, :94].any()


@pytest.mark.parametrize("change", [{"size": [32, 32]}, {"dtype": "float32"}, {"shape": [1, 1, 1]}])
def test_the_bug_excuses_no_case_that_stays_inside_its_input(change):
    built = example("RESIZE_BILINEAR", **{"shape": [1, 1, 1, 1], "size": [96, 96]} | change)
    assert not operators()["RESIZE_BILINEAR"].known_bugs[0].applies(built.graph.main.nodes[0])


def test_the_float_error_bound_is_a_few_roundings_of_the_pixels_nearby():
    keys = {"dtype": "float32", "shape": [1, 1, 8, 1], "size": [1, 16], "values": [1] * 7 + [1e6]}
    built = example("RESIZE_BILINEAR", **keys)
    error_bound = operators()["RESIZE_BILINEAR"].error_bound
    bound = error_bound.bound(built.graph.main.nodes[0], built.samples[0], np.zeros(0)).ravel()
    assert 1e-7 < bound[0] < bound[8] < 1e-5
    assert 0.1 < bound[15] < 10


@pytest.mark.parametrize(
    ("flag", "wanted"),
    [
        ({}, [1, 1, 2, 2, 3]),  # 0, 0.6, 1.2, 1.8, 2.4, rounded down.
        ({"half_pixel_centers": True}, [1, 1, 2, 3, 3]),  # 0.3, 0.9, 1.5, 2.1, 2.7.
        ({"align_corners": True}, [1, 2, 2, 3, 3]),  # 0, 0.5, 1, 1.5, 2, to the nearest.
    ],
)
def test_nearest_picks_the_pixel_that_its_flags_say(flag, wanted):
    assert row("RESIZE_NEAREST_NEIGHBOR", [1, 2, 3], 5, **flag) == wanted
