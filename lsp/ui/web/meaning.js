// What a moving slider means, drawn over the picture. The Python side is lsp/ui/widgets/meaning.py.

import { element, question, runNews } from "./page.js";
import { panelAt } from "./pointer.js";

const LINGER_MS = 1500;
const LEAST_GAP_PX = 2.5; // A finer grid would hide the picture.
const BLUE = "#0072b2";
const VEIL = [20, 24, 40];
const THICKEST_VEIL = 215;
const CAPTIONS = {
  patches: "Patches start at every line. Two neighbours are outlined.",
  reach: "Patches start at every line. The features of the dark one reach to the circle.",
  similar: "The clearer a place, the more the kernel likens it to the outlined one.",
};

const overlays = new Set();
let slider = null; // The last one to move.
let lingering = null;

function drawAll() {
  for (const own of overlays) own.draw();
}

/** A slider has moved, or has been let go. */
export function showMeaning(moved) {
  slider = moved;
  clearTimeout(lingering);
  lingering = setTimeout(() => {
    lingering = null;
    drawAll();
  }, LINGER_MS);
  drawAll();
}

runNews.addEventListener("finished", () => {
  for (const own of overlays) own.isOutdated = true;
  drawAll();
});

export class Overlay {
  constructor(plot) {
    this.plot = plot;
    this.root = element("canvas", { className: "lsp-sketch", hidden: true, role: "img" });
    this.caption = element("div", { className: "lsp-meaning", hidden: true });
    plot.addEventListener("pointermove", (event) => {
      const locate = panelAt(plot, event);
      this.isPointedAt = Boolean(locate) && !event.buttons;
      if (locate) Object.assign(this, { point: locate(event), isOutdated: true });
      this.draw();
    });
    plot.addEventListener("pointerleave", () => {
      this.isPointedAt = false;
      this.draw();
    });
    plot.addEventListener("pointerdown", () => slider?.input.blur(), { capture: true });
    overlays.add(this);
  }

  dispose() {
    overlays.delete(this);
  }

  /** After the bandwidth has moved, the pointer can go over the picture to try other places. */
  get shown() {
    const what = slider && this.plot.layout?.meta?.meaning?.shows[slider.data.key];
    const isTried = what === "similar" && this.isPointedAt && slider.input.matches(":focus");
    return what && this.plot.isConnected && (slider.held || lingering || isTried) ? what : null;
  }

  draw() {
    const what = this.shown;
    this.root.hidden = this.caption.hidden = !what;
    if (!what) return;
    const { meaning } = this.plot.layout.meta;
    const { xaxis, yaxis, width, height } = this.plot._fullLayout;
    const [rows, columns] = meaning.shape;
    const [x, y] = this.point ?? [];
    if (!(x < columns && y < rows)) this.point = [columns / 2, rows / 2];
    Object.assign(this.root, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    });
    const pen = this.root.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.rect(xaxis._offset, yaxis._offset, xaxis._length, yaxis._length);
    pen.clip();
    const zoom = xaxis.d2p(1) - xaxis.d2p(0);
    pen.translate(xaxis._offset + xaxis.d2p(0), yaxis._offset + yaxis.d2p(0));
    pen.scale(zoom, zoom);
    if (what === "patches") this.drawPatches(pen, meaning, zoom);
    else this.drawSimilar(pen, meaning, zoom);
    const caption = CAPTIONS[what === "patches" && meaning.reach ? "reach" : what];
    this.caption.textContent = this.root.ariaLabel = caption;
  }

  drawPatches(pen, meaning, zoom) {
    const { tops, lefts, side, shape } = meaning;
    const gap = zoom * (lefts[1] - lefts[0]);
    Object.assign(pen, { strokeStyle: BLUE, lineWidth: 0.6 / zoom });
    pen.globalAlpha = gap < LEAST_GAP_PX ? 0.2 : 0.55;
    const lines = [
      ...tops.map((y) => `M0,${y}H${shape[1]}`),
      ...lefts.map((x) => `M${x},0V${shape[0]}`),
    ];
    pen.stroke(new Path2D(lines.join("")));
    const nearest = (starts, at) =>
      Math.max(
        starts.findLastIndex((x) => x + side / 2 <= at),
        0,
      );
    const [column, top] = [nearest(lefts, this.point[0]), tops[nearest(tops, this.point[1])]];
    Object.assign(pen, { globalAlpha: 1, strokeStyle: "#56b4e9", lineWidth: 2.5 / zoom });
    pen.strokeRect(lefts[column + 1] ?? lefts[column - 1], top, side, side);
    pen.strokeStyle = "#003f63";
    outline(pen, meaning, [lefts[column] + side / 2, top + side / 2]);
  }

  drawSimilar(pen, meaning, zoom) {
    if (this.isOutdated !== false && !this.isAsking) this.ask();
    if (!this.distances) return;
    const { rows, columns, squared } = this.distances;
    const veil = new ImageData(columns.length, rows.length);
    for (const [place, distance] of squared.entries()) {
      const similarity = Math.exp(-distance / (2 * meaning.bandwidth ** 2));
      veil.data.set([...VEIL, THICKEST_VEIL * (1 - similarity)], 4 * place);
    }
    const small = element("canvas", { width: veil.width, height: veil.height });
    small.getContext("2d").putImageData(veil, 0, 0);
    const step = columns[1] - columns[0];
    pen.fillStyle = `rgb(${VEIL.join(" ")} / ${THICKEST_VEIL / 255})`;
    pen.fillRect(-0.5, -0.5, meaning.shape[1], meaning.shape[0]); // No patch is centred at the rim.
    pen.clearRect(columns[0] - step / 2, rows[0] - step / 2, step * veil.width, step * veil.height);
    pen.drawImage(
      small,
      columns[0] - step / 2,
      rows[0] - step / 2,
      step * veil.width,
      step * veil.height,
    );
    const nearest = (places, at) => places.find((own) => own + step / 2 >= at) ?? places.at(-1);
    const [x, y] = this.distances.point;
    Object.assign(pen, { strokeStyle: "#56b4e9", lineWidth: 2.5 / zoom });
    outline(pen, meaning, [nearest(columns, x), nearest(rows, y)]);
  }

  async ask() {
    const [x, y] = this.point;
    Object.assign(this, { isAsking: true, isOutdated: false });
    const answer = await question("similar", { x, y });
    Object.assign(this, { isAsking: false, distances: answer && { ...answer, point: [x, y] } });
    this.draw();
  }
}

/** A patch around its centre, with the reach of its features. */
function outline(pen, { side, reach }, [x, y]) {
  pen.strokeRect(x - side / 2, y - side / 2, side, side);
  if (!reach) return;
  pen.setLineDash([3 * pen.lineWidth, 2 * pen.lineWidth]);
  pen.beginPath();
  pen.arc(x, y, reach, 0, 2 * Math.PI);
  pen.stroke();
}
