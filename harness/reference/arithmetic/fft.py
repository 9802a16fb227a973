"""The real FFT in fixed point, rounded as the Signal library's is.

It is Cooley and Tukey's, by decimation in time, on half as many complex numbers. Each stage divides
by its radix, so both directions give 1 / length of the plain sums. A complex array holds the real
and the imaginary parts along its first axis, in int64.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np

from harness.model.graph import Array
from harness.reference.arithmetic.fixedpoint import shift_ties_up

RADICES = (4, 2, 3, 5)
"""In the order in which a length is split. There is no kernel for another factor."""


def is_supported(length: int) -> bool:
    half, odd = divmod(length, 2)
    return not odd and half > 1 and pow(2 * 3 * 5, half.bit_length(), half) == 0


def _times_i(z: Array) -> Array:
    return np.stack([-z[1], z[0]])


def _conjugate(z: Array) -> Array:
    return np.stack([z[0], -z[1]])


@dataclass(frozen=True)
class FixedFft:
    length: int
    dtype: str
    is_inverse: bool

    def __call__(self, given: Array) -> Array:
        """Transform along the last axis. A spectrum has real and imaginary parts interleaved."""
        z = np.stack([given[..., 0::2], given[..., 1::2]]).astype(np.int64)
        z = (
            self._complex_fft(self._from_real_spectrum(z))
            if self.is_inverse
            else self._to_real_spectrum(self._complex_fft(z))
        )
        return np.moveaxis(z, 0, -1).reshape(*given.shape[:-1], -1).astype(self.dtype)

    @property
    def _one(self) -> int:
        return int(np.iinfo(self.dtype).max)

    def _wrapped(self, z: Array) -> Array:
        return z.astype(self.dtype).astype(np.int64)

    def _scaled(self, z: Array, factor: Array | int) -> Array:
        return shift_ties_up(z * factor, self._one.bit_length())

    def _divided(self, z: Array, divisor: int) -> Array:
        return self._scaled(self._wrapped(z), self._one // divisor)

    def _complex_product(self, z: Array, by: Array) -> Array:
        return self._wrapped(self._scaled(z * by[0] + _times_i(z) * by[1], 1))

    def _phasors(self, angles: list[float]) -> Array:
        """Use `math` and not NumPy: the last bit decides how a value near a half is rounded."""
        turns = [angle if self.is_inverse else -angle for angle in angles]
        parts = [list(map(math.cos, turns)), list(map(math.sin, turns))]
        return np.asarray(np.floor(0.5 + self._one * np.array(parts)), np.int64)

    @functools.cached_property
    def _twiddles(self) -> Array:
        count = self.length // 2
        return self._phasors([2 * math.pi * k / count for k in range(count)])

    @functools.cached_property
    def _half_twiddles(self) -> Array:
        count = self.length // 2
        return self._phasors([math.pi * (k / count + 0.5) for k in range(1, count // 2 + 1)])

    def _complex_fft(self, z: Array) -> Array:
        count = z.shape[-1]
        if count == 1:
            return z
        radix = next(radix for radix in RADICES if count % radix == 0)
        each, stride = count // radix, self.length // 2 // count
        parts = self._complex_fft(z.reshape(*z.shape[:-1], each, radix).swapaxes(-1, -2))
        first, *rest = np.moveaxis(self._divided(parts, radix), -2, 0)
        places = stride * np.arange(each)
        rest = [
            self._complex_product(part, self._twiddles[:, n * places])
            for n, part in enumerate(rest, 1)
        ]
        roots = self._twiddles[:, :: stride * each]
        return np.concatenate(self._butterfly(first, rest, roots), -1)

    def _butterfly(self, first: Array, rest: list[Array], roots: Array) -> list[Array]:
        """The DFT of 2 to 5 terms, from the sums and differences of mirrored terms."""
        if len(rest) == 1:
            return [first + rest[0], first - rest[0]]
        outer, across = rest[0] + rest[-1], _times_i(rest[0] - rest[-1])
        if len(rest) == 3:
            across = across if self.is_inverse else -across
            even, odd = first + rest[1], first - rest[1]
            return [even + outer, odd + across, even - outer, odd - across]

        def sine(difference: Array, root: int) -> Array:
            return _times_i(self._scaled(difference, roots[1, root]))

        if len(rest) == 2:
            middle, side = first - (outer >> 1), sine(rest[0] - rest[1], 1)
            return [first + outer, middle + side, middle - side]
        inner, wide, narrow = rest[1] + rest[2], rest[0] - rest[3], rest[1] - rest[2]
        near = first + self._scaled(outer, roots[0, 1]) + self._scaled(inner, roots[0, 2])
        far = first + self._scaled(outer, roots[0, 2]) + self._scaled(inner, roots[0, 1])
        near_side, far_side = sine(wide, 1) + sine(narrow, 2), sine(wide, 2) - sine(narrow, 1)
        mirrored = [near + near_side, far + far_side, far - far_side, near - near_side]
        return [first + outer + inner, *mirrored]

    def _mirror_terms(self, z: Array) -> tuple[Array, Array, Array]:
        """The bins of the lower half but 0, with each one's even part and twiddled odd part."""
        bins = np.arange(1, self.length // 4 + 1)
        low = self._divided(z[..., bins], 2)
        high = self._divided(_conjugate(z[..., self.length // 2 - bins]), 2)
        return bins, low + high, self._complex_product(low - high, self._half_twiddles)

    def _to_real_spectrum(self, z: Array) -> Array:
        """The spectrum of a real signal, from that of its samples taken in pairs."""
        bins, even, odd = self._mirror_terms(z)
        real, imaginary = self._divided(z[..., 0], 2)
        spectrum = np.zeros((*z.shape[:-1], self.length // 2 + 1), np.int64)
        spectrum[0, ..., 0], spectrum[0, ..., -1] = real + imaginary, real - imaginary
        spectrum[..., bins] = (even + odd).astype(np.int32) >> 1
        spectrum[..., self.length // 2 - bins] = _conjugate(even - odd).astype(np.int32) >> 1
        return spectrum

    def _from_real_spectrum(self, spectrum: Array) -> Array:
        bins, even, odd = self._mirror_terms(spectrum)
        lowest, highest = spectrum[0, ..., 0], spectrum[0, ..., -1]
        z = np.zeros((*spectrum.shape[:-1], self.length // 2), np.int64)
        z[..., 0] = self._divided(np.stack([lowest + highest, lowest - highest]), 2)
        z[..., bins] = even + odd
        z[..., self.length // 2 - bins] = _conjugate(even - odd)
        return z
