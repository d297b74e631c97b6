// What the charts and the sliders of a page share: Plotly, and the pace of the server's answers.

const waiting = new Set();
const run = { answers: 0, started: null, finished: null };
let shortcutPart = null;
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

/** Says whether the page was drawn for the message `serial`, once it is or after `patience` ms. */
export function answerTo(serial, patience) {
  return new Promise((resolve) => {
    const finish = (answered) => {
      waiting.delete(check);
      resolve(answered);
    };
    const check = () => run.answers >= serial && finish(true);
    waiting.add(check);
    setTimeout(() => finish(false), patience);
    check();
  });
}

/**
 * A way to send a move that redraws only the part of the page that follows the sliders.
 * It cannot interrupt the server, so there is none while the whole page is being worked on.
 */
export function shortcut() {
  const idle = run.finished === run.started;
  return idle && shortcutPart?.node.isConnected ? shortcutPart.send : null;
}

/** Make an element with these properties and children. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Invisible markers that say how far the server's run has come. See lsp/ui/frame.py. */
export default function page({ text, parentElement, setStateValue }) {
  const { answers = 0, shortcut: offersShortcut, ...news } = JSON.parse(text);
  Object.assign(run, news, { answers: Math.max(run.answers, answers) });
  if (offersShortcut) shortcutPart = { node: parentElement, send: setStateValue };
  for (const check of waiting) check();
  // These load while the server works. A component that needs one reports any failure.
  Promise.allSettled([loadPlotly(), import("./chart.js"), import("./slider.js")]);
}
