// The curves along the sliders, and their verdict. The Python side is lsp/ui/widgets/curves.py.

import { element, pause, question, run, runNews } from "./page.js";

const SVG = "http://www.w3.org/2000/svg";
const QUIET_MS = 600; // After a slider's move, the server is left alone for this long.
const LEAST_SHARE = 1 / 300; // Of the greatest value. The scale is logarithmic, and ends here.
const LEAST_SPAN = 1.5; // Values within this factor do not fill the height, so flat looks flat.

const verdict = element("p", { className: "lsp-verdict", role: "status" });
const plots = new Map(); // By the key of their slider.
let asking = null; // The run whose curves are being fetched.
let movingKey = null;
let movedAt = Number.NEGATIVE_INFINITY;

function shape(tag, attributes) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** A function from each of these values to its height, from 100 at the bottom to 0 at the top. */
function scaleFor(values) {
  const greatest = Math.max(...values, Number.MIN_VALUE);
  const least = Math.max(Math.min(...values), greatest * LEAST_SHARE);
  const span = Math.log(Math.max(greatest / least, LEAST_SPAN));
  return (value) => 100 - (100 * Math.log(Math.max(value, least) / least)) / span;
}

export class CurvePlot {
  constructor() {
    this.picture = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
    this.note = element("small");
    this.root = element(
      "figure",
      { className: "lsp-curve", hidden: true },
      this.picture,
      this.note,
    );
  }

  /** Keep a place for the curve of the slider that has this `key` and so many stops. */
  reserve(key, nStops) {
    if (key !== this.key) this.clear();
    Object.assign(this, { key, nStops });
    this.root.hidden = false;
    plots.set(key, this);
  }

  clear() {
    this.picture.replaceChildren();
    this.note.textContent = "";
  }

  draw({ places, lines, best, note }) {
    const { seconds, ...errors } = lines;
    const ofError = scaleFor(Object.values(errors).flat());
    const across = places.map((place) => (100 * place) / (this.nStops - 1));
    const drawn = Object.entries(lines).map(([name, values]) => {
      const down = values.map(name === "seconds" ? scaleFor(seconds) : ofError);
      return shape("polyline", {
        class: name,
        points: across.map((x, i) => [x, down[i]]).join(" "),
      });
    });
    const mark = `M${across[best]},${ofError(lines.held_out[best])}h0`;
    this.picture.replaceChildren(...drawn.reverse(), shape("path", { d: mark }));
    this.note.textContent = note;
  }
}

/** The verdict and the curves are those of earlier settings, but for a moving slider's own. */
function outdate() {
  verdict.classList.add("lsp-outdated");
  for (const [key, plot] of plots) if (key !== movingKey) plot.root.classList.add("lsp-outdated");
}

export function noteMove(key) {
  movedAt = performance.now();
  movingKey = key;
  outdate();
}

function show(answer) {
  for (const [key, plot] of plots) {
    const curve = answer.curves[key];
    if (curve) plot.draw(curve);
    else if (answer.whole) plot.clear();
    plot.root.classList.toggle("lsp-outdated", !curve);
  }
  verdict.textContent = answer.whole ? answer.verdict : "The curves are being measured.";
  verdict.classList.toggle("lsp-outdated", !answer.whole);
}

async function follow() {
  const own = run.finished;
  if (asking === own) return;
  asking = own;
  outdate();
  const isCurrent = () => run.started === own && verdict.isConnected;
  while (isCurrent()) {
    const asked = performance.now();
    if (asked < movedAt + QUIET_MS) {
      await pause(movedAt + QUIET_MS - asked);
      continue;
    }
    const answer = (await question("curves")) ?? { curves: {}, verdict: "", whole: true };
    if (!isCurrent() || movedAt > asked) continue;
    movingKey = null;
    show(answer);
    if (answer.whole) break;
  }
  if (asking === own) asking = null;
}

runNews.addEventListener("finished", () => {
  for (const [key, plot] of plots) if (!plot.root.isConnected) plots.delete(key);
  follow();
});

export default function curves({ parentElement }) {
  if (verdict.parentNode !== parentElement) parentElement.replaceChildren(verdict);
  if (run.finished) follow();
}
