"""`lsp`, which answers each line of input with the number of uploaded prints that it holds."""

import gc
import sys
import threading

from lsp.cli import main


def count():
    for _ in sys.stdin:
        gc.collect()
        names = [item.name for item in gc.get_objects() if type(item).__name__ == "Print"]
        print(sum(name.endswith(".png") for name in names), file=sys.stderr, flush=True)


if __name__ == "__main__":
    threading.Thread(target=count, daemon=True).start()
    main()
