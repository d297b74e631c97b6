// The top bar's links lead to where each page was left. See lsp/ui/widgets/address.py.

import { isHeard } from "./mailbox.js";
import { pause, run } from "./page.js";
import { reportPreviewed } from "./slider.js";

const LINKS = ["TopNavLink", "TopNavDropdownLink", "SidebarNavLink"];
const LINK = LINKS.map((name) => `a[data-testid=st${name}]`).join();
const OPEN_MENU = "[data-testid=stTopNavSection][aria-expanded=true]";
const CLOSE_SIDEBAR = "[data-testid=stSidebarCollapseButton] button";
const [PATIENCE_MS, LOOK_MS] = [2000, 50];

let latestClick;

/** The last change must be in this page's address before we leave it, or Back would miss it. */
async function finishHere() {
  reportPreviewed();
  for (let waited = 0; !isHeard() && waited < PATIENCE_MS; waited += LOOK_MS) await pause(LOOK_MS);
  await pause(LOOK_MS);
}

async function follow(event) {
  const link = event.target.closest?.(LINK);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  const inSidebar = link.closest("[data-testid=stSidebar]");
  document.querySelector(inSidebar ? CLOSE_SIDEBAR : OPEN_MENU)?.click();
  latestClick = event;
  await finishHere();
  const address = new URL(link.href);
  if (latestClick !== event || address.pathname === location.pathname) return;
  address.search = run.addresses[address.pathname.split("/").pop()] ?? run.addresses.start ?? "";
  // Streamlit's own link has no settings. This way there is one entry in the history, with them.
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

addEventListener("click", follow, { capture: true });
