// Figures for a slider that is still moving, straight from the server. See lsp/ui/runtime/preview.py.

import { ask, pause, runNews } from "./page.js";

const DRAWN = 200;

let shownFor = null; // The slider whose preview is shown.

/** The figure that stands in for each chart's own, as JSON, by the chart's name. */
export const previews = new Map();
/** Sends "change" when those have. */
export const previewNews = new EventTarget();

function showMetrics(texts) {
  for (const metric of document.querySelectorAll("[data-testid=stMetric]")) {
    const label = metric.querySelector("[data-testid=stMetricLabel] p")?.textContent;
    const value = metric.querySelector("[data-testid=stMetricValue]");
    if (label in texts) value.dataset.preview = texts[label];
    else delete value.dataset.preview;
  }
}

function show({ metrics, charts }, figures) {
  previews.clear();
  for (const [number, name] of charts.entries()) previews.set(name, figures[number]);
  showMetrics(metrics);
  previewNews.dispatchEvent(new Event("change"));
}

/** Show the page as it would be with the `slider` at `index`, and say whether that worked. */
export async function preview(slider, index) {
  const { key, words } = slider.data;
  try {
    const response = await ask("lsp-preview", `/${key}/${encodeURIComponent(words[index])}`);
    if (response.status !== DRAWN) return false;
    const [about, ...figures] = (await response.text()).split("\n");
    if (!slider.root.isConnected) return true;
    shownFor = slider;
    show(JSON.parse(about), figures);
    return true;
  } catch {
    return false; // Streamlit itself says that the server cannot be reached.
  }
}

// A preview never outlasts the run that should replace it, even if that run has missed the move.
runNews.addEventListener("finished", async () => {
  await pause(0); // The slider hears of its answer first.
  if (!shownFor || (shownFor.root.isConnected && shownFor.isAheadOfPage)) return;
  shownFor = null;
  show({ metrics: {}, charts: [] }, []);
});
