"""Small images whose classes are known."""

import io

import numpy as np
from PIL import Image

from lsp.imaging.filters import smooth_noise

COLOURS = np.array([[0.6, 0.4, 0.4], [0.4, 0.5, 0.4], [0.45, 0.45, 0.7]])


def bright_blobs(seed, shape=(96, 96)):
    """A noisy grey image, and the classes 1 for its dark parts and 2 for its bright ones."""
    rng = np.random.default_rng(seed)
    field = smooth_noise(shape, 6, rng)
    bright = field > np.median(field)
    return np.clip(0.3 + 0.4 * bright + rng.normal(0, 0.05, shape), 0, 1), bright + 1


def coloured_blobs(seed, shape=(128, 128)):
    """Three noisy colours of about one brightness, and their classes 1 to 3."""
    rng = np.random.default_rng(seed)
    classes = np.argmax([smooth_noise(shape, 10, rng) for _ in COLOURS], axis=0)
    return np.clip(COLOURS[classes] + rng.normal(0, 0.1, (*shape, 3)), 0, 1), classes + 1


def some_rows(labels, every=48, unlabelled=0):
    """The labels of two rows in `every`."""
    kept = (np.arange(len(labels)) - every // 2) % every < 2
    return np.where(kept[:, None], labels, unlabelled)


def in_bytes(image):
    return np.rint(255 * image).astype(np.uint8)


def encoded(pixels, form="PNG"):
    """The bytes of an image file."""
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, form)
    return file.getvalue()
