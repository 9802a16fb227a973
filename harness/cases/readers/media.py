"""Read one sample from an image or a sound. Nothing is resized, resampled or mixed down."""

import math
import warnings
from typing import IO, TYPE_CHECKING

import numpy as np

from harness.cases.readers.ranges import real_range
from harness.cases.readers.values import (
    Scaling,
    TargetTensor,
    WrongSize,
    element_of,
    squeezed,
    store,
)
from harness.core.errors import InputError
from harness.model.graph import Array

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGES = (".png", ".bmp", ".jpg", ".jpeg")
SOUNDS = (".wav",)

_ORIENTATION = 0x0112
_FULL_SCALE = 32768
_SAVE_AGAIN = "Copy or save the file again."


def read_image(file: IO[bytes], target: TargetTensor) -> Array:
    """Pixels count from 0 to 255, whatever the file's depth, and stand as a viewer shows them."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(file, formats=("PNG", "BMP", "JPEG"))
            # The EXIF of a PNG may follow its pixels, so its size is tried both ways round first.
            if not (_layout(*image.size, target) or _layout(*image.size[::-1], target)):
                raise _wrong_image(*image.size, target)
            if image.getexif().get(_ORIENTATION, 1) != 1:
                target.note("images were turned as their EXIF orientation says")
            if image.format == "PNG" and getattr(image, "is_animated", False):
                raise InputError("this image is animated", "Save each frame as a file.")
            upright = ImageOps.exif_transpose(image)
            if (layout := _layout(*upright.size, target)) is None:
                raise _wrong_image(*upright.size, target)
            channels, are_first = layout
            pixels = _pixels(upright, channels, target)
    except UnidentifiedImageError:
        raise InputError("this is no PNG, BMP or JPEG image", "Convert it to one.") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"the image cannot be read: {error}", _SAVE_AGAIN) from None
    if are_first:
        target.note("images were read with their channels first, as the tensor has them")
        pixels = pixels.transpose(2, 0, 1)
    return _stored(pixels, target, "pixels", (0, 255), 255)


def _layout(width: int, height: int, target: TargetTensor) -> tuple[int, bool] | None:
    """How many channels the tensor has for an image of this size, and whether they come first."""
    wanted = squeezed(target.tensor.shape)
    for channels in (1, 3, 4):
        if wanted in (squeezed((height, width, channels)), (height * width * channels,)):
            return channels, False
    return (3, True) if wanted == (3, height, width) else None


def _wrong_image(width: int, height: int, target: TargetTensor) -> WrongSize:
    shape = squeezed(target.tensor.shape)
    if len(shape) == 3 and shape[2] > 4:
        shape = shape[1:]
    wanted = f"takes {shape[1]} x {shape[0]}" if len(shape) > 1 else f"holds {target.tensor.size}"
    return WrongSize(
        f"the image is {width} x {height} pixels (width x height), and {target} {wanted}",
        "Resize or crop it in the way that the training did.",
    )


def _pixels(image: "Image", channels: int, target: TargetTensor) -> Array:
    if image.mode.startswith("I"):
        target.note("16-bit pixels were divided by 257, to count from 0 to 255")
        grey = np.asarray(image) / 257
        rgba = np.dstack([grey, grey, grey, np.full_like(grey, 255)])
    else:
        rgba = np.asarray(image.convert("RGBA"))
    if channels < 4 and (rgba[..., 3] != 255).any():
        raise InputError(
            f"the image is partly transparent, and {target} has no channel for that",
            "Put it on the background that the training had.",
        )
    if channels == 1 and (rgba[..., 1:3] != rgba[..., :1]).any():
        raise WrongSize(
            f"the image has 3 colour channels, and {target} has 1",
            "Make it grey in the way that the training did.",
        )
    return rgba[..., :channels]


def read_sound(file: IO[bytes], target: TargetTensor) -> Array:
    """Samples count from -32768 to 32767, whatever the file's depth."""
    import soundfile

    try:
        with soundfile.SoundFile(file) as sound:
            _check_rate(sound.samplerate, target)
            shape = squeezed(target.tensor.shape)
            is_apart = sound.channels > 1 and shape == (sound.frames, sound.channels)
            if not is_apart and sound.frames != target.tensor.size:
                raise _wrong_sound(sound.frames, sound.samplerate, target)
            values = sound.read(always_2d=True) * _FULL_SCALE
    except soundfile.SoundFileError as error:
        reason = getattr(error, "error_string", error)
        raise InputError(f"the sound cannot be read: {reason}", _SAVE_AGAIN) from None
    if not is_apart:
        if (values != values[:, :1]).any():
            raise WrongSize(
                f"the sound has {values.shape[1]} channels, and {target} takes 1",
                "Keep one channel, or mix them in the way that the training did.",
            )
        values = values[:, 0]
    if values.size != target.tensor.size:
        raise InputError("the sound is truncated", _SAVE_AGAIN)
    if target.tensor.dtype == "int16" and not target.tensor.is_quantized and not target.scaling:
        values = np.where(values == _FULL_SCALE, _FULL_SCALE - 1, np.rint(values))
    return _stored(values, target, "samples", (-_FULL_SCALE, _FULL_SCALE - 1), _FULL_SCALE)


def _check_rate(rate: int, target: TargetTensor) -> None:
    """A model does not say which rate it is for."""
    if target.rate is None:
        target.rate = rate
        target.note(f"the sound has {rate:,} Hz")
    if rate != target.rate:
        raise InputError(
            f"this sound has {rate:,} Hz, and those before it have {target.rate:,} Hz",
            "Resample them all to the rate of the training.",
        )


def _wrong_sound(frames: int, rate: int, target: TargetTensor) -> WrongSize:
    size, seconds = target.tensor.size, frames / rate
    needed = size / seconds if frames else 0
    is_usual = needed in (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
    return WrongSize(
        f"the sound has {frames:,} samples ({seconds:.4g} s at {rate:,} Hz), and {target} holds "
        f"{size:,} " + (f"({seconds:.4g} s at {needed:,.0f} Hz)" if is_usual else "values"),
        f"Resample it to {needed:,.0f} Hz, or cut it to length."
        if is_usual
        else "Cut it to length. A model that takes features, such as MFCCs, needs them as .npy.",
    )


def _stored(
    values: Array, target: TargetTensor, kind: str, ends: tuple[int, int], full_scale: int
) -> Array:
    scaling = target.scaling or _plain_scaling(target, kind, ends, full_scale)
    shape = target.tensor.shape
    return store(values.reshape(1, *shape), target, element_of(shape), scaling)


def _plain_scaling(
    target: TargetTensor, kind: str, ends: tuple[int, int], full_scale: int
) -> Scaling:
    """No doubt is left if the tensor spans the data's range, or that over its full scale."""
    tensor, (least, most) = target.tensor, ends
    hint = f"--input-scale 1/{full_scale} gives {least / full_scale:g} to 1"
    if "int" in tensor.dtype:
        low, high = real_range(tensor)
        for divisor in (1, full_scale):
            ends_meet = zip((low * divisor, high * divisor), ends, strict=True)
            if all(math.isclose(a, b, abs_tol=1.01) for a, b in ends_meet):
                target.note(
                    f"{kind} of {least} to {most} were taken as {low:.4g} to {high:.4g}, "
                    "which is the tensor's own range"
                )
                return Scaling((1 / divisor,))
        scale = (high - low) / (most - least)
        hint = (
            f"It spans {low:.4g} to {high:.4g}, which --input-scale {scale:.6g} "
            f"--input-offset {low - least * scale:.6g} would fill"
        )
    raise InputError(
        f"the model does not say how {kind} of {least} to {most} become the values of "
        f"{target}".rstrip(","),
        f"Give --input-scale and --input-offset as in training. {hint}.",
    )
