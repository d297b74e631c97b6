// What the charts and the sliders of a page share: Plotly, and the pace of the server's answers.

const waiting = new Set();
let answered = 0;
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

/** Resolves once the page has been drawn for the message `serial`, or after `patience` ms. */
export function answerTo(serial, patience) {
  return new Promise((resolve) => {
    const finish = () => {
      waiting.delete(check);
      resolve();
    };
    const check = () => answered >= serial && finish();
    waiting.add(check);
    setTimeout(finish, patience);
    check();
  });
}

/** Make an element with these properties and children. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** An invisible component at a page's start and end. The last says which message it answers. */
export default function page({ text }) {
  answered = Math.max(answered, JSON.parse(text).answers);
  for (const check of waiting) check();
  loadPlotly().catch(() => {}); // A chart reports the failure.
}
