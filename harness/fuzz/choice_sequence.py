"""A case as the list of choices that drew it, so that it can be varied and made simpler.

Each choice is counted from the lowest that was on offer, which is the simplest.
"""

from collections.abc import Iterator, Sequence

from harness.reference.generate.stream import Stream
from harness.reference.spec import T

_REDRAW = -1
_LONGEST_CUT = 3


class ChoiceSequence:
    """A `Chooser` that follows `given`, and then draws from `stream` or takes the lowest."""

    def __init__(self, given: Sequence[int], stream: Stream | None = None) -> None:
        self._given = iter(given)
        self._stream = stream
        self.made: list[int] = []

    def integer(self, low: int, high: int) -> int:
        choice = next(self._given, _REDRAW)
        if choice == _REDRAW:
            choice = self._stream.integer(0, high - low) if self._stream else 0
        self.made.append(min(choice, high - low))
        return low + self.made[-1]

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.integer(0, len(choices) - 1)]


def mutated(choices: Sequence[int], stream: Stream) -> list[int]:
    """Move up to three choices by one, or mark them to be drawn again."""
    changed = list(choices)
    for place in stream.integers(0, len(choices) - 1, (stream.integer(1, 3),)):
        changed[place] = stream.pick((_REDRAW, _REDRAW, choices[place] + 1, choices[place] - 1))
    return changed


def simpler(choices: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Yield the sequence with one choice lowered or a few cut out, the largest changes first."""
    for place, choice in enumerate(choices):
        if choice:
            yield (*choices[:place], 0, *choices[place + 1 :])
    for place, choice in enumerate(choices):
        before, after = choices[:place], choices[place + 1 :]
        for halvings in range(1, choice.bit_length()):
            yield (*before, choice - (choice >> halvings), *after)
        for cut in range(_LONGEST_CUT):
            yield (*before, *after[cut:])
            # A lower count goes with fewer of the choices that follow, as a rank with its lengths.
            for gap in range(min(len(after), 2 * _LONGEST_CUT) if choice else 0):
                yield (*before, choice - 1, *after[:gap], *after[gap + cut + 1 :])
