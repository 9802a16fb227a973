import pytest

from harness.backends.device import DeviceInfo
from harness.cases.vectors.operator import operator_case
from harness.fuzz.known_bugs import excusing_bugs

TFLM = DeviceInfo("tflm", "", ("reference",), None, "double")
UNSCALED = {"scale": 1, "zero_point": 0, "other_scale": 1, "other_zero_point": 0, "output_scale": 1}


@pytest.mark.parametrize(
    ("op", "keys", "wanted"),
    [
        ("GATHER", {"shape": [4], "indices_shape": [2]}, ()),
        ("GATHER_ND", {"shape": [4], "indices_shape": [2, 1]}, ()),
        ("DIV", UNSCALED | {"shape": [2], "values": [100, 90], "other_values": [2]}, ()),
        (
            "DIV",
            UNSCALED | {"shape": [2], "values": [100, 0], "other_values": [100]},
            ("div-long-shift",),
        ),
        ("SOFTMAX", {"shape": [600], "scale": 0.1}, ()),
        ("SOFTMAX", {"shape": [600], "scale": 0.1, "values": [3]}, ("softmax-long-flat-row",)),
    ],
)
def test_a_bug_excuses_a_crash_only_on_values_that_meet_it(op, keys, wanted):
    assert excusing_bugs(operator_case(op, "x", keys), TFLM) == wanted
