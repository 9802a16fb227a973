import pytest

from harness.core.errors import InputError
from harness.core.sizes import parse_count, parse_frequency, parse_percent, parse_size


@pytest.mark.parametrize(
    "text",
    ["262144", "0x40000", "256 KiB", "256kib", "256K", "0.25 MiB", "262,144", "262_144 bytes"],
)
def test_a_size_is_read_in_every_spelling(text):
    assert parse_size(text) == 262144


@pytest.mark.parametrize("text", ["8000000", "8e6", "8 M", "8,000,000", "8 000 000", "8000k"])
def test_a_count_is_decimal(text):
    assert parse_count(text) == 8_000_000


def test_frequencies_and_percentages_are_read():
    assert parse_frequency("1.8 MHz") == 1_800_000
    assert [parse_percent(text) for text in ("5%", "0.5 %", "0")] == [0.05, 0.005, 0]


@pytest.mark.parametrize(
    ("parse", "text", "words"),
    [
        (parse_size, "256 kB", "ambiguous(.|\n)*256 KiB"),
        (parse_size, "1.5", "not a whole number"),
        (parse_size, "-1", "not a size"),
        (parse_size, "1,500 KiB", "not a size"),
        (parse_size, "1e999999999", "not a size"),
        (parse_count, "8,5 M", "not a count"),
        (parse_percent, "0.05", "ambiguous(.|\n)*0.05% or 5%"),
        (parse_percent, "5", "ambiguous"),
        (parse_percent, "-5%", "not a percentage"),
    ],
)
def test_a_doubtful_amount_is_refused(parse, text, words):
    with pytest.raises(InputError, match=words):
        parse(text)
