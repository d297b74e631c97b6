// What the charts and the sliders of a page share: Plotly, the tab, and the server's pace.

/** What the server's last markers have said. See lsp/ui/widgets/frame.py. */
export const run = { answers: 0, started: null, finished: null, previews: [] };
/** Sends "finished" when a whole run has. */
export const runNews = new EventTarget();

const waiting = new Set();
const KEPT_SECRET = "lsp-tab";
let claimedFrom = null;
let latest = 0;
let plotly;

/** Plotly, as the installed Python package has it. It is fetched once, from this app. */
export function loadPlotly() {
  plotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL("plotly.min.js", import.meta.url);
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      plotly = undefined;
      reject(new Error("The chart library did not load. Reload the page."));
    };
    document.head.append(script);
  });
  return plotly;
}

/** A number for a message to the server, larger than that of any message before it. */
export function nextSerial() {
  latest = Math.max(latest + 1, Date.now());
  return latest;
}

/** Resolves once the page has been drawn for the message `serial`. */
export function answerTo(serial) {
  return new Promise((resolve) => {
    const check = () => run.answers >= serial && waiting.delete(check) && resolve();
    waiting.add(check);
    check();
  });
}

/** Make an element with these properties and children. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** After a reload or a lost connection, ask the server for the work that this tab had. */
function claimTab({ secret, hasClaimed }, send) {
  const kept = sessionStorage.getItem(KEPT_SECRET);
  if (!kept || hasClaimed) sessionStorage.setItem(KEPT_SECRET, secret);
  else if (kept !== secret && claimedFrom !== secret) {
    claimedFrom = secret;
    send("claim", { secret: kept, serial: nextSerial() });
  }
}

/** Invisible markers that say how far the server's run has come. */
export default function page({ text, setStateValue }) {
  const { answers = 0, ...news } = JSON.parse(text);
  if (news.started && news.started !== run.started) run.startedAt = nextSerial();
  Object.assign(run, news, { answers: Math.max(run.answers, answers) });
  for (const check of waiting) check();
  if (news.finished) runNews.dispatchEvent(new Event("finished"));
  // These load while the server works. A component that needs one reports any failure.
  Promise.allSettled([loadPlotly(), import("./chart.js"), import("./slider.js")]);
  try {
    if (news.secret) claimTab(news, setStateValue);
  } catch {
    // The browser forbids storage, so a reload starts afresh.
  }
}
