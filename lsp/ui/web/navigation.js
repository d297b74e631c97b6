// The top bar's links lead to where each page was left. See lsp/ui/widgets/address.py.

import { run } from "./page.js";

const LINKS = ["TopNavLink", "TopNavDropdownLink", "SidebarNavLink"];
const LINK = LINKS.map((name) => `a[data-testid=st${name}]`).join();
const OPEN_MENU = "[data-testid=stTopNavSection][aria-expanded=true]";

function follow(event) {
  const link = event.target.closest?.(LINK);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const address = new URL(link.href);
  const page = address.pathname.split("/").pop();
  address.search = run.addresses[page] ?? run.addresses.start ?? "";
  const isHere = address.pathname === location.pathname;
  if (!address.search && !isHere) return;
  event.preventDefault();
  event.stopPropagation();
  document.querySelector(OPEN_MENU)?.click();
  if (isHere) return;
  // Streamlit's own link has no settings. This way there is one entry in the history, with them.
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

addEventListener("click", follow, { capture: true });
