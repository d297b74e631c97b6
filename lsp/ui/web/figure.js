// Dressing a figure from lsp/plots for the page's theme, a narrow screen, a slide or a paper.
// What a figure may ask for in `layout.meta` is described in lsp/plots/style.py.

const NARROW_PX = 480;
const LEGEND = { rowPx: 20, markPx: 52, letterPx: 6.2 };
const SLIDE = { width: 1280, height: 720, fontPx: 18, titleLinePx: 28 };
const PX_PER_INCH = 96;
const COLUMN = { width: Math.round(3.4 * PX_PER_INCH), height: 250, fontPx: 11, dpi: 600 };
const PRINTED = { text: "#222", paper: "white", font: "sans-serif" };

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

/** The layout at the size of a slide, under the `title` lines. */
function slideLayout(figure, title) {
  const top = SLIDE.titleLinePx * (title.length + 1);
  return merged(figure.layout, {
    title: { text: title.join("<br>"), font: { size: SLIDE.fontPx }, y: 0.965, yanchor: "top" },
    margin: { l: 30, r: 30, b: 30, t: top + 2 * (figure.layout.margin?.t ?? 0) },
    template: template({ ...PRINTED, ...SLIDE }),
    width: SLIDE.width,
    height: SLIDE.height,
  });
}

/** The layout for one column of a paper, with type of 8 pt. Its caption says what it shows. */
function columnLayout({ data, layout }) {
  const short = merged(layout, { height: COLUMN.height, margin: { t: 8 } });
  const narrow = merged(short, legendBelow({ data, layout: short }, COLUMN.width));
  const { height, ...others } = layout.meta?.narrow ?? {};
  return merged(merged(narrow, others), {
    template: template({ ...PRINTED, ...COLUMN }),
    width: COLUMN.width,
    height: layout.xaxis?.visible === false && height ? height : narrow.height,
  });
}

/** Save the figure on white, for a slide or, with `column`, for a paper. */
export async function saveFigure(Plotly, figure, { title, name, format, column }) {
  const layout = column ? columnLayout(figure) : slideLayout(figure, title);
  const scale = format === "svg" ? 1 : column ? COLUMN.dpi / PX_PER_INCH : 2;
  const size = { width: layout.width, height: layout.height, scale };
  const filename = column ? `${name}-column` : name;
  await Plotly.downloadImage({ data: figure.data, layout }, { format, filename, ...size });
}
