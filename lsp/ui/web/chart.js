// The one chart of the app: it keeps its node and updates in place. See lsp/ui/widgets/charts.py.

import { download, merged, pageLayout, themeAt } from "./figure.js";
import { answerTo, element, loadPlotly, nextSerial } from "./page.js";
import { follow, panelAt, readout } from "./pointer.js";
import { previewNews, previews } from "./preview.js";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
const KEPT_MS = 3000; // Streamlit may take a chart off the page only to put it back elsewhere.
const TOOLS = { zoom: "Zoom", box: "Box", stroke: "Stroke" };
const byTouch = matchMedia("(pointer: coarse)").matches;

const charts = new Map();
const zooms = new Map(); // The ranges chosen, by a figure's `meta.zoom` or else its chart's name.

/** A message is two lines of JSON: what the chart is, and its figure. */
function nameIn(text) {
  return JSON.parse(text.slice(0, text.indexOf("\n"))).name;
}

class Chart {
  unanswered = new Set();
  tool = byTouch ? null : "zoom"; // With no tool, a swipe scrolls the page.

  constructor(Plotly) {
    this.Plotly = Plotly;
    this.plot = element("div");
    this.tip = element("div", { className: "lsp-readout", hidden: true });
    this.toolbar = element("div", { className: "lsp-toolbar" });
    this.frame = element("div", { className: "lsp-frame" }, this.plot, this.tip);
    this.root = element("div", { className: "lsp-chart" }, this.frame, this.toolbar);
    const press = (event) => {
      this.showReadout(event);
      const pen = { tool: this.tool, brush: this.data.figure.layout.meta?.brush };
      follow(this.plot, event, pen, (kind, points) => this.report(kind, points));
    };
    this.plot.addEventListener("pointerdown", press, { capture: true });
    this.plot.onpointermove = (event) => this.showReadout(event);
    this.plot.onpointerleave = (event) => {
      if (event.pointerType === "mouse") this.tip.hidden = true;
    };
    this.resizing = new ResizeObserver(() => this.root.clientWidth !== this.width && this.draw());
    this.resizing.observe(this.root);
  }

  update(text, send) {
    Object.assign(this, { text, send });
    const [about, own] = text.split("\n");
    const figure = previews.get(nameIn(text)) ?? own;
    const theme = JSON.stringify(themeAt(this.root));
    const isDrawn = figure === this.figure && theme === this.theme;
    const drawn = isDrawn ? this.data.figure : JSON.parse(figure);
    Object.assign(this, { figure, theme, data: { ...JSON.parse(about), figure: drawn } });
    this.followWish(drawn.layout.meta?.tool);
    if (isDrawn) return this.drawToolbar();
    this.tip.hidden = true;
    this.draw();
  }

  /** A figure may open with a drawing tool. A finger must still choose one, or it could not scroll. */
  followWish(wish) {
    if (wish === this.wish) return;
    const isDrawing = this.tool && this.tool === this.wish;
    this.wish = wish;
    if (byTouch) this.tool = isDrawing ? wish : null;
    else this.tool = wish ?? "zoom";
  }

  get zoomKey() {
    return this.data.figure.layout.meta?.zoom ?? this.data.name;
  }

  /** A copy of the figure at the chosen zoom. Plotly writes into what it is given. */
  zoomed() {
    const { data, layout } = structuredClone(this.data.figure);
    const ranges = { ...zooms.get(this.zoomKey) };
    for (const [name, axis] of Object.entries(layout)) {
      const leader = axis?.matches && ranges[`${axis.matches}axis`];
      if (leader) ranges[name] = leader;
    }
    return { data, layout: merged(layout, structuredClone(ranges)) };
  }

  draw() {
    if (!this.data || !this.root.clientWidth) return;
    this.width = this.root.clientWidth;
    const figure = this.zoomed();
    const layout = pageLayout(figure, JSON.parse(this.theme), this.width);
    layout.dragmode = this.tool === "zoom" ? "zoom" : false;
    layout.legend = { uirevision: this.data.name, ...layout.legend }; // Hidden curves stay so.
    this.frame.style.touchAction = this.tool ? "none" : "";
    const first = !this.plot.layout;
    this.Plotly.react(this.plot, figure.data, layout, CONFIG);
    if (first) {
      this.plot.on("plotly_relayout", (changes) => this.keepZoom(changes));
      this.plot.on("plotly_doubleclick", () => this.zoomOut());
    }
    this.drawToolbar();
  }

  keepZoom(changes) {
    if (!Object.keys(changes).some((key) => key.includes(".range"))) return;
    const ranges = {};
    for (const name of ["xaxis", "yaxis"]) {
      ranges[name] = { range: [...this.plot.layout[name].range], autorange: false };
    }
    zooms.set(this.zoomKey, ranges);
    if (byTouch) this.choose(null);
    else if (this.wish) this.choose(this.wish);
    else this.drawToolbar();
  }

  zoomOut() {
    if (zooms.delete(this.zoomKey)) this.draw();
  }

  choose(tool) {
    this.tool = tool;
    this.draw();
  }

  drawToolbar() {
    const { reports, title, figure } = this.data;
    const drawn = reports.filter((kind) => kind in TOOLS);
    const zoomable = !figure.layout.xaxis?.fixedrange && (byTouch || drawn.length > 0);
    const tools = zoomable ? ["zoom", ...drawn] : drawn;
    const zoomed = zooms.has(this.zoomKey);
    const wanted = JSON.stringify([tools, this.tool, zoomed, Boolean(title)]);
    if (wanted === this.toolbarShown) return; // A button that is replaced would lose its click.
    this.toolbarShown = wanted;

    const button = (label, onclick, more) =>
      element("button", { type: "button", onclick, ...more }, label);
    const buttons = tools.map((tool) => {
      const toggle = () => this.choose(this.tool === tool ? null : tool);
      return button(TOOLS[tool], toggle, { ariaPressed: this.tool === tool });
    });
    if (zoomed) buttons.push(button("Zoom out", () => this.zoomOut()));
    for (const format of title ? ["svg", "png"] : []) {
      const save = () => download(this.Plotly, this.zoomed(), { ...this.data, format });
      buttons.push(button(format.toUpperCase(), save, { title: "Download this figure." }));
    }
    this.toolbar.replaceChildren(...buttons);
  }

  showReadout(event) {
    const grid = this.data.figure.layout.meta?.readout;
    const locate = grid && panelAt(this.plot, event);
    const text = locate && locate.axis === grid.axis ? readout(grid, locate(event)) : "";
    this.tip.hidden = !text;
    this.tip.textContent = text;
  }

  /** Streamlit passes on only the newest message, so each holds all the unanswered gestures. */
  report(kind, points) {
    if (!this.data.reports.includes(kind)) return;
    const gesture = { kind, points, serial: nextSerial() };
    this.unanswered.add(gesture);
    answerTo(gesture.serial).then(() => this.unanswered.delete(gesture));
    this.send("gesture", { gestures: [...this.unanswered], serial: gesture.serial });
  }

  dispose() {
    this.resizing.disconnect();
    this.Plotly.purge(this.plot);
  }
}

previewNews.addEventListener("change", () => {
  for (const own of charts.values()) if (own.root.isConnected) own.update(own.text, own.send);
});

export default async function chart({ parentElement, text, setStateValue }) {
  const Plotly = await loadPlotly();
  const name = nameIn(text);
  if (!charts.has(name)) charts.set(name, new Chart(Plotly));
  const own = charts.get(name);
  if (own.root.parentNode !== parentElement) parentElement.append(own.root);
  own.update(text, setStateValue);
  return () =>
    setTimeout(() => {
      if (own.root.isConnected || charts.get(name) !== own) return;
      charts.delete(name);
      own.dispose();
    }, KEPT_MS);
}
