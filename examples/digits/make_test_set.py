"""Write test.npz: 300 synthetic digits of 8x8 pixels as `x`, and their labels as `y`.

The two models beside it were trained on real digits of that size: the UCI set by E. Alpaydin and
C. Kaynak (CC BY 4.0). One channel was then scaled up, so that the model quantizes badly.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

# The pen's path for each digit: x and y of each point, on a grid of 10 by 10.
STROKES = (
    "40 12 16 39 69 86 82 60 40",
    "32 50 59",
    "12 30 60 63 29 99",
    "11 50 72 44 86 78 49 19",
    "50 16 95 65 73 59",
    "90 20 14 64 77 59 29",
    "50 23 17 49 89 96 65 26",
    "20 80 65 95 25 65 39",
    "50 22 77 59 27 82 50",
    "84 34 12 40 71 86 79 29",
)


def draw(digit: int, random: np.random.Generator) -> np.ndarray:
    points = np.array([[int(x), int(y)] for x, y in STROKES[digit].split()], float)
    points = (points + random.normal(0, 0.4, points.shape)) * (1.9, 3.0) + (7, 2)
    picture = Image.new("L", (32, 32))
    ImageDraw.Draw(picture).line(points.ravel().tolist(), fill=255, width=6, joint="curve")
    return np.asarray(picture.reduce(4))


if __name__ == "__main__":
    random, labels = np.random.default_rng(0), np.arange(300) % 10
    pictures = np.stack([draw(digit, random) for digit in labels])
    np.savez_compressed(Path(__file__).with_name("test.npz"), x=pictures, y=labels)
