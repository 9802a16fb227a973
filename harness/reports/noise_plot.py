"""Plot the signal-to-noise ratio along a quantized network, for a terminal."""

from harness.quality.against import AgainstFloat

_WIDTH = 16


def noise_rows(against: AgainstFloat | None) -> tuple[list[str], list[list[object]]]:
    """The headings and rows of a table."""
    layers = against.layers if against else ()
    most = max(
        (ratio or 0 for each in layers for ratio in (each.snr_db, each.alone_snr_db)), default=0
    )

    def bar(ratio: float | None) -> str:
        length = round(_WIDTH * max(0, ratio or 0) / max(most, 1))
        return "" if ratio is None else f"{ratio:5.1f} {'#' * length}"

    rows: list[list[object]] = [
        [each.index, each.op, each.name, bar(each.snr_db), bar(each.alone_snr_db)]
        for each in layers
    ]
    alone = "model's SNR, only this layer quantized"
    return ["layer", "operator", "name", "SNR, dB", alone], rows
