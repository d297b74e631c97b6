"""The app, with a server that ends a lost session at once and not after a minute."""

import runpy

from lsp.paths import APP_ROOT
from lsp.ui.runtime import server, tabs

tabs.GRACE_SECONDS = 0
server.PATROL_SECONDS = 0.2
app = runpy.run_path(APP_ROOT / "app.py")["app"]
