// Dressing a figure from lsp/plots for the page's theme, a narrow screen, or a slide.
// What a figure may ask for in `layout.meta` is described in lsp/plots/style.py.

const NARROW_PX = 480;
const LEGEND = { rowPx: 20, markPx: 52, letterPx: 6.2 };
const SLIDE = { width: 1280, height: 720, fontPx: 18, titleLinePx: 28 };

/** `base` with the entries of `changes`, object within object. Neither is modified. */
export function merged(base, changes) {
  const result = { ...base };
  for (const [key, value] of Object.entries(changes)) {
    const nested = value?.constructor === Object && base?.[key]?.constructor === Object;
    result[key] = nested ? merged(base[key], value) : value;
  }
  return result;
}

function template({ text, paper, font, fontPx }) {
  const axis = { gridcolor: "rgba(128,128,128,0.2)", zerolinecolor: "rgba(128,128,128,0.4)" };
  return {
    layout: {
      font: { color: text, family: font, size: fontPx },
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      xaxis: axis,
      yaxis: axis,
    },
  };
}

/** The colours and the font that Streamlit has set around `node`. */
export function themeAt(node) {
  const style = getComputedStyle(node);
  const text = style.getPropertyValue("--st-text-color");
  return { text, paper: "rgba(0,0,0,0)", font: style.fontFamily, fontPx: 13 };
}

/** A legend under the plot, in a figure made taller by as much, so that the curves keep theirs. */
function legendBelow({ data, layout }, width) {
  const names = data.filter((trace) => trace.name && trace.showlegend !== false);
  const entries = names.filter((trace) => trace.type !== "heatmap").map((trace) => trace.name);
  if (layout.showlegend === false || entries.length < 2) return {};
  const widest = LEGEND.markPx + LEGEND.letterPx * Math.max(...entries.map((name) => name.length));
  const rows = Math.ceil(entries.length / Math.max(1, Math.floor(width / widest)));
  const place = { orientation: "h", xref: "container", x: 0, yref: "container", y: 0 };
  return {
    legend: { ...place, xanchor: "left", yanchor: "bottom", traceorder: "normal", maxheight: 1 },
    height: Math.min(layout.height, 380) + rows * LEGEND.rowPx,
  };
}

/** The layout for a place on the page that is `width` pixels wide. */
export function pageLayout(figure, theme, width) {
  const meta = figure.layout.meta ?? {};
  let layout = merged(figure.layout, { width: Math.max(width, meta.min_width ?? 0) });
  if (width < NARROW_PX && window.innerWidth < 2 * NARROW_PX) {
    layout = merged(layout, legendBelow(figure, width));
    layout = merged(layout, meta.narrow ?? {});
  }
  return { ...layout, template: template(theme) };
}

/** Save the figure on white, at the size of a slide, under the `title` lines. */
export async function saveFigure(Plotly, figure, { title, name, format }) {
  const top = SLIDE.titleLinePx * (title.length + 1);
  const layout = merged(figure.layout, {
    title: { text: title.join("<br>"), font: { size: SLIDE.fontPx }, y: 0.965, yanchor: "top" },
    margin: { l: 30, r: 30, b: 30, t: top + 2 * (figure.layout.margin?.t ?? 0) },
  });
  layout.template = template({ text: "#222", paper: "white", font: "sans-serif", ...SLIDE });
  const size = { width: SLIDE.width, height: SLIDE.height, scale: format === "png" ? 2 : 1 };
  await Plotly.downloadImage({ data: figure.data, layout }, { format, filename: name, ...size });
}
