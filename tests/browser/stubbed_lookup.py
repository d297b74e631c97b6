"""`lsp`, with Streamlit's lookups of this machine's addresses replaced by lines of output."""

from streamlit import net_util

from lsp.cli import main

if __name__ == "__main__":  # pytest imports this file too, to look for examples.
    net_util._make_blocking_http_get = lambda url, timeout: print("LOOKED UP", url, flush=True)  # noqa: SLF001
    net_util.get_internal_ip = lambda: "127.0.0.1"
    main()
