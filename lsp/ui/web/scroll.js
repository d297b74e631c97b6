// Brings the place where it stands to the top of the window, when the user comes to the page.

import { pause } from "./page.js";

const [SETTLING_MS, LOOK_MS] = [2500, 100]; // Charts above it may still be growing.
const scrolled = new WeakSet();

export default async function scroll({ parentElement }) {
  if (scrolled.has(parentElement)) return;
  scrolled.add(parentElement);
  const until = new AbortController();
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => until.abort(), { signal: until.signal, passive: true });
  }
  for (let waited = 0; waited < SETTLING_MS && !until.signal.aborted; waited += LOOK_MS) {
    parentElement.closest("[class*=st-key-step-]")?.scrollIntoView();
    await pause(LOOK_MS);
  }
  until.abort();
}
