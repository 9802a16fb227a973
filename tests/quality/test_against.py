import numpy as np
import pytest

from harness.cases.model import model_case
from harness.quality.against import AgainstSum
from harness.reports.quality_text import against_lines
from tests.checks.networks import chain


@pytest.mark.parametrize(
    ("given", "device", "cause"),
    [
        (-1, 1, "the float model gives only zeros"),
        (1, np.nan, "one of the two gives values that are not finite"),
        (1, 1, "no compared value differs"),
    ],
)
def test_an_output_without_an_snr_says_why(given, device, cause):
    model = chain("RELU")
    case = model_case(model, inputs=[np.full((1, 8), given, np.float32)], against=model)
    total = AgainstSum(case, None)
    total.add(case.samples[:], [[np.full((1, 8), device, np.float32)]])
    found, notes = total.result()
    assert notes == (f"output 0 has no SNR against the float model, as {cause}",)
    assert next(against_lines(found)).endswith(": no SNR")
