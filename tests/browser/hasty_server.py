"""`lsp`, whose server ends a lost session at once and not after a minute."""

from lsp.cli import main
from lsp.ui.runtime import server, tabs

if __name__ == "__main__":
    tabs.GRACE_SECONDS = 0
    server.PATROL_SECONDS = 0.2
    main()
