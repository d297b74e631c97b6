"""`python -m benchmarks [SECTION...]`: each in a process of its own, to measure its memory."""

import subprocess
import sys

SECTIONS = (
    "accuracy",
    "engine",
    "default_model",
    "finder",
    "field",
    "matching",
    "corrections",
    "sets",
    "locality",
    "decay",
    "simulation",
    "tuning",
    "images",
    "large_images",
    "latency",
    "classroom",
    "crowd",
)

if __name__ == "__main__":
    chosen = sys.argv[1:] or SECTIONS
    if set(chosen) - set(SECTIONS):
        sys.exit(f"The sections are: {' '.join(SECTIONS)}")
    failed = False
    for name in chosen:
        print(f"\n## {name}", flush=True)
        failed |= subprocess.call([sys.executable, "-u", "-m", f"benchmarks.{name}"]) != 0
    sys.exit(failed)
