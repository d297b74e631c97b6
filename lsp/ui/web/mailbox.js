// The one way from our components to the server. Its Python side is lsp/ui/runtime/mailbox.py.

import { notify, run, runNews } from "./page.js";

const [SECRET, TAB] = ["lsp-tab", "lsp-tab-name"];
const CUT = "The connection to the server is lost. What you draw now is sent when it is back.";
const LOST =
  "This tab's uploads, corrections and runs have expired. It was away for more than half an " +
  "hour, or the server was restarted. A saved workspace brings them back.";

const app = document.querySelector("[data-test-connection-state]");
const sender = randomWord();
const stored = { [SECRET]: randomWord() };
const { promise: sending, resolve: open } = withResolvers();
let send;
let unanswered = [];
let latest = 0;

function withResolvers() {
  let resolve;
  const promise = new Promise((own) => {
    resolve = own;
  });
  return { promise, resolve };
}

function randomWord() {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Read an entry that outlasts a reload, and replace it if a `value` is given. */
function remembered(key, value) {
  let before = stored[key];
  if (value) stored[key] = value;
  try {
    before = sessionStorage.getItem(key) ?? before;
    if (value) sessionStorage.setItem(key, value);
  } catch {
    // The browser forbids storage, so a reload starts afresh.
  }
  return before;
}

/** Streamlit passes on only the newest state, so that holds every message without an answer. */
async function flush() {
  await sending;
  const mail = { secret: remembered(SECRET), sender, sent: ++latest };
  send("mail", { ...mail, messages: unanswered.map(({ message }) => message) });
}

/** Call a handler with `more` arguments. Resolves once the page has been drawn for that. */
export function post(action, more = {}) {
  const { promise, resolve } = withResolvers();
  const all = { ...action.arguments, ...more };
  const message = { ...action, serial: ++latest, tab: run.tab, arguments: all };
  unanswered.push({ message, resolve });
  flush();
  return promise;
}

/** Whether the page has yet to be drawn for some message. */
export function isWaiting() {
  return unanswered.length > 0;
}

/** Whether the server has handled all that the user did, though it may still be drawing. */
export function isHeard() {
  const isRequested = app.dataset.testScriptState === "rerunRequested";
  return !isRequested && unanswered.every(({ message }) => message.serial <= run.received);
}

runNews.addEventListener("asked", flush);

runNews.addEventListener("started", () => {
  remembered(SECRET, run.secret);
  const earlierTab = remembered(TAB, run.tab);
  if (earlierTab && earlierTab !== run.tab) notify("lost", LOST);
});

runNews.addEventListener("finished", () => {
  const answered = unanswered.filter(({ message }) => message.serial <= run.answers);
  unanswered = unanswered.slice(answered.length);
  for (const { resolve } of answered) resolve();
});

// An idle page does not run again when it reconnects, so it would not take its work back.
let isCut = false;
new MutationObserver(() => {
  const wasCut = isCut;
  isCut = app.dataset.testConnectionState !== "CONNECTED";
  if (isCut === wasCut) return;
  notify("cut", isCut && CUT);
  if (!isCut) flush();
}).observe(app, { attributeFilter: ["data-test-connection-state"] });

export default function mailbox({ setStateValue }) {
  send = setStateValue;
  open();
}
