// Files that only this tab can fetch, and that have no address. See lsp/ui/widgets/files.py.

import { ask, button, element, notify } from "./page.js";

const KEPT_MS = 60_000; // The browser may still be reading the file.

/** Save a file that the page offers. The `control` that asked for it is busy meanwhile. */
export async function save(name, control) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    const response = await ask("lsp-download", "", { method: "POST", body: name });
    if (!response.ok) throw new Error(await response.text());
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
    notify("download");
  } catch (error) {
    const cause = error instanceof TypeError ? "The server cannot be reached." : error.message;
    notify("download", `${name} was not saved. ${cause}`);
  } finally {
    control.ariaBusy = "false";
  }
}

export default function download({ parentElement, text }) {
  const { label, name, help } = JSON.parse(text);
  const own =
    parentElement.querySelector("button") ??
    parentElement.appendChild(button("", null, { className: "lsp-download" }));
  Object.assign(own, { textContent: label, title: help, onclick: () => save(name, own) });
}
