// What the components of a page share: Plotly, how far the server has come, and a notice.

/** What the server's last markers have said. See lsp/ui/widgets/frame.py. */
export const run = { answers: 0, started: null, finished: null, previews: [], addresses: {} };
/** Sends "asked" when the server wants our mail, and "started" and "finished" for each run. */
export const runNews = new EventTarget();

const notices = new Map();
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

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Make an element with these properties and children. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Make an element of an SVG drawing, with these attributes and children. */
export function svg(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function button(label, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, label);
}

/** Say something without the server, in place of the last notice on this `subject`; or nothing. */
export function notify(subject, text) {
  notices.get(subject)?.remove();
  if (!text) return;
  const dismiss = button("Dismiss", () => notify(subject));
  notices.set(subject, element("div", { role: "alert" }, element("span", {}, text), dismiss));
  const place =
    document.querySelector(".lsp-notices") ??
    document.body.appendChild(element("div", { className: "lsp-notices" }));
  place.append(notices.get(subject));
}

/** Ask one of the routes in lsp/ui/runtime/routes.py on behalf of this tab. */
export function ask(route, rest = "", options = {}) {
  const address = new URL(`../../${route}/${run.connection}${rest}`, import.meta.url);
  return fetch(address, { headers: { "X-LSP-Tab": run.secret }, ...options });
}

/** The page's answer to one of the questions in lsp/ui/runtime/preview.py, or else null. */
export async function question(name, numbers = {}) {
  try {
    return await (await ask("lsp-question", `/${name}?${new URLSearchParams(numbers)}`)).json();
  } catch {
    return null; // It has none, or Streamlit itself says that the server cannot be reached.
  }
}

/** Invisible markers that say how far the server's run has come. */
export default async function page({ text }) {
  await import("./mailbox.js"); // It must hear even the first of this news.
  const news = JSON.parse(text);
  Object.assign(run, news);
  for (const name of ["asked", "started", "finished"]) {
    if (news[name]) runNews.dispatchEvent(new Event(name));
  }
  // These load while the server works. A component that needs one reports any failure.
  const modules = ["chart", "slider", "navigation"].map((name) => import(`./${name}.js`));
  Promise.allSettled([loadPlotly(), ...modules]);
}
