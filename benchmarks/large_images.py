"""The commands' peak memory on photographs of 48 megapixels, against one small print."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.measure import db1, peak_memory
from lsp.cli import lsp
from lsp.imaging.filters import smooth_noise
from lsp.io.images import to_pillow

SIZE = (8000, 6000)
ZOOMS = {"finger": 3, "close-up": 12}


def write_photographs(folder: Path) -> None:
    """A print on an uneven ground, at two distances. The first has a mask."""
    finger = to_pillow(db1()[0].image)
    finger.save(folder / "small.png")
    ground = to_pillow(0.6 + 0.1 * smooth_noise((600, 800), 20, np.random.default_rng(0)))
    for name, zoom in ZOOMS.items():
        photograph, mask = ground.resize(SIZE), Image.new("L", SIZE, 1)
        box = (100, 100, 100 + zoom * finger.width, 100 + zoom * finger.height)
        photograph.paste(finger.resize((zoom * finger.width, zoom * finger.height)), box)
        photograph.convert("RGB").save(folder / f"{name}.jpg", quality=90)
        if name == "finger":
            mask.paste(2, box)
            mask.save(folder / "finger_mask.png")


def step(*arguments: str, folder: str) -> str:
    """Each has a process of its own, as a child would inherit its parent's peak."""
    code = f"import os, benchmarks.large_images as b; os.chdir({folder!r}); b.do({arguments!r})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return done.stdout.splitlines()[-1]


def do(arguments: tuple[str, ...]) -> None:
    start = time.perf_counter()
    if arguments:
        options = ["--out", tempfile.mkdtemp(dir=".")]
        lsp.main([*arguments, *options], standalone_mode=False)
    else:
        write_photographs(Path())
    print(f"{peak_memory()}, {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        step(folder=folder)
        for command in (
            "predict small.png",
            "predict finger.jpg",
            "predict close-up.jpg",
            "segment finger.jpg finger_mask.png",
        ):
            print(f"lsp {command}: {step(*command.split(), folder=folder)}")
