// The one chart of the app: it keeps its node and updates in place. See lsp/ui/widgets/charts.py.

import { Brush } from "./brush.js";
import { save } from "./download.js";
import { merged, pageLayout, saveFigure, themeAt } from "./figure.js";
import { post } from "./mailbox.js";
import { Overlay } from "./meaning.js";
import { button, element, loadPlotly } from "./page.js";
import { follow, panelAt, readout } from "./pointer.js";
import { previewNews, previews } from "./preview.js";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
const KEPT_MS = 3000; // Streamlit may take a chart off the page only to put it back elsewhere.
const TOOLS = { zoom: "Zoom", box: "Box", stroke: "Stroke" };
const byTouch = matchMedia("(pointer: coarse)").matches;

const charts = new Map();
const zooms = new Map(); // The ranges chosen, by a figure's `meta.zoom` or else its chart's name.

/** Sends "drawn" when any chart has been drawn or zoomed. */
export const chartNews = new EventTarget();
export const chartNamed = (name) => charts.get(name);

/** A message is two lines of JSON: what the chart is, and its figure. */
function nameIn(text) {
  return JSON.parse(text.slice(0, text.indexOf("\n"))).name;
}

class Chart {
  tool = byTouch ? null : "zoom"; // With no tool, a swipe scrolls the page.

  constructor(Plotly) {
    this.Plotly = Plotly;
    this.plot = element("div");
    this.tip = element("div", { className: "lsp-readout", hidden: true });
    this.tools = element("div");
    this.files = element("div");
    this.menu = element("details", {}, element("summary", {}, "Download"), this.files);
    this.brush = new Brush(() => this.followPen() && this.draw());
    const toolbar = element("div", { className: "lsp-toolbar" }, this.tools, this.menu);
    this.frame = element("div", { className: "lsp-frame" }, this.plot, this.tip);
    this.overlay = new Overlay(this.plot);
    this.frame.append(this.overlay.root, this.overlay.caption);
    this.root = element("div", { className: "lsp-chart" }, this.brush.root, this.frame, toolbar);
    const press = (event) => {
      this.showReadout(event);
      follow(this.plot, event, this.pen());
    };
    this.plot.addEventListener("pointerdown", press, { capture: true });
    this.plot.onpointermove = (event) => this.showReadout(event);
    this.plot.onpointerleave = (event) => {
      if (event.pointerType === "mouse") this.tip.hidden = true;
    };
    this.resizing = new ResizeObserver(() => this.root.clientWidth !== this.width && this.draw());
    this.resizing.observe(this.root);
  }

  update(text) {
    this.text = text;
    const [about, own] = text.split("\n");
    const figure = previews.get(nameIn(text)) ?? own;
    const theme = JSON.stringify(themeAt(this.root));
    const isDrawn = figure === this.figure && theme === this.theme;
    const drawn = isDrawn ? this.data.figure : JSON.parse(figure);
    Object.assign(this, { figure, theme, data: { ...JSON.parse(about), figure: drawn } });
    this.brush.update(this.data.brush);
    const hasNewTool = this.followPen();
    if (isDrawn && !hasNewTool) return this.drawToolbar();
    this.tip.hidden = true;
    this.draw();
  }

  /** What a press that begins now would do. */
  pen() {
    const { brush, click } = this.data;
    if (!brush) return { report: (_, [[x, y]]) => click && post(click, { x, y }) };
    return this.tool === this.wish ? this.brush.inHand() : { report: () => {} };
  }

  /** A mouse takes up the pen's tool. A finger must choose it, or it could not scroll. */
  followPen() {
    const wish = this.data.brush ? this.brush.chosen("pen").tool : undefined;
    if (wish === this.wish) return false;
    const isDrawing = this.tool && this.tool === this.wish;
    this.wish = wish;
    if (byTouch) this.tool = isDrawing ? wish : null;
    else this.tool = wish ?? "zoom";
    return true;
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
    this.overlay.draw();
    chartNews.dispatchEvent(new Event("drawn"));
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
    chartNews.dispatchEvent(new Event("drawn"));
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
    const { files, figure } = this.data;
    const drawing = this.wish ? [this.wish] : [];
    const zoomable = !figure.layout.xaxis?.fixedrange && (byTouch || this.wish);
    const tools = zoomable ? ["zoom", ...drawing] : drawing;
    const zoomed = zooms.has(this.zoomKey);
    const wanted = JSON.stringify([tools, this.tool, zoomed, files]);
    if (wanted === this.toolbarShown) return; // A button that is replaced would lose its click.
    this.toolbarShown = wanted;

    const buttons = tools.map((tool) => {
      const toggle = () => this.choose(this.tool === tool ? null : tool);
      return button(TOOLS[tool], toggle, { ariaPressed: this.tool === tool });
    });
    if (zoomed) buttons.push(button("Zoom out", () => this.zoomOut()));
    this.tools.replaceChildren(...buttons);

    const pictures = [false, true].flatMap((column) =>
      ["svg", "png"].map((format) => {
        const wish = { format, column };
        const onclick = () => saveFigure(this.Plotly, this.zoomed(), { ...this.data, ...wish });
        return button(format.toUpperCase() + (column ? " for a paper's column" : ""), onclick);
      }),
    );
    const others = Object.entries(files).map(([label, name]) =>
      button(label, () => save(name, this.menu)),
    );
    this.files.replaceChildren(...pictures, ...others);
    this.menu.hidden = others.length === 0;
  }

  showReadout(event) {
    const grid = this.data.figure.layout.meta?.readout;
    const locate = grid && panelAt(this.plot, event);
    const text = locate && locate.axis === grid.axis ? readout(grid, locate(event)) : "";
    this.tip.hidden = !text;
    this.tip.textContent = text;
  }

  dispose() {
    this.resizing.disconnect();
    this.overlay.dispose();
    this.Plotly.purge(this.plot);
  }
}

previewNews.addEventListener("change", () => {
  for (const own of charts.values()) if (own.root.isConnected) own.update(own.text);
});

addEventListener("click", ({ target }) => {
  for (const { menu } of charts.values()) if (target !== menu.firstChild) menu.open = false;
});

export default async function chart({ parentElement, text }) {
  const Plotly = await loadPlotly();
  const name = nameIn(text);
  if (!charts.has(name)) charts.set(name, new Chart(Plotly));
  const own = charts.get(name);
  if (own.root.parentNode !== parentElement) parentElement.append(own.root);
  own.update(text);
  return () =>
    setTimeout(() => {
      if (own.root.isConnected || charts.get(name) !== own) return;
      charts.delete(name);
      own.dispose();
    }, KEPT_MS);
}
