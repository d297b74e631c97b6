// One prediction taken apart, beside its chart. The Python side is lsp/ui/orientation/explanation.py.

import { chartNamed, chartNews } from "./chart.js";
import { post } from "./mailbox.js";
import { button, element, question, svg } from "./page.js";
import { panelAt } from "./pointer.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PLAY = { firstRate: 3, growth: 0.55, seconds: 6 }; // Patches a second, which then speeds up.
const STROKE_SHARE = 0.8;
const KEY_REST_MS = 500;

const degrees = (angle) => `${Math.round((angle * 180) / Math.PI) % 180}°`;
const word = (text, colour) => element("b", { style: `color: ${colour}` }, text);

function thumbnail({ picture, strokes }, stroke, frame) {
  const lines = strokes.map(([x1, y1, x2, y2]) => svg("line", { x1, y1, x2, y2, stroke }));
  const image = svg("image", { href: picture, width: 1, height: 1 });
  return svg("svg", { viewBox: "0 0 1 1", style: `border-color: ${frame}` }, image, ...lines);
}

function spoke(angle, length, look) {
  const [x, y] = [length * Math.cos(angle), length * Math.sin(angle)];
  return svg("line", { x1: -x, y1: y, x2: x, y2: -y, ...look });
}

/** Asks one question at a time, and always about the newest point. */
class Asker {
  constructor(name, show) {
    Object.assign(this, { name, show });
  }

  async ask([x, y]) {
    this.wanted = { x, y };
    if (this.isBusy) return;
    this.isBusy = true;
    while (this.wanted) {
      const point = this.wanted;
      Object.assign(this, { wanted: null, isDropped: false });
      const answer = await question(this.name, point);
      if (answer && !this.isDropped) this.show(answer);
    }
    this.isBusy = false;
  }

  /** Show an answer that is at hand, in place of any that is on its way. */
  settle(answer) {
    Object.assign(this, { wanted: null, isDropped: true });
    this.show(answer);
  }
}

/** The field as far as the first `done` patches have voted on it. */
class Building {
  done = 0;

  constructor({ nodes, step, turns, loss }) {
    Object.assign(this, { nodes, step, turns, loss, sums: new Map() });
  }

  get isFinished() {
    return this.done === this.turns.length;
  }

  /** Add the next patch's votes, and return its corner. */
  advance() {
    const [corner, nodes, votes] = this.turns[this.done++];
    for (const [place, node] of nodes.entries()) {
      const [first, second] = this.sums.get(node) ?? [0, 0];
      this.sums.set(node, [first + votes[place][0], second + votes[place][1]]);
    }
    return corner;
  }

  path() {
    const path = new Path2D();
    const reach = (STROKE_SHARE * this.step) / 2;
    for (const [node, [first, second]] of this.sums) {
      const angle = this.loss === "angular" ? Math.atan2(second, first) / 2 : first / second;
      const [[y, x], right, up] = [this.nodes[node], Math.cos(angle), Math.sin(angle)];
      path.moveTo(x - reach * right, y + reach * up);
      path.lineTo(x + reach * right, y - reach * up);
    }
    return path;
  }
}

class Explainer {
  votes = new Asker("votes", (answer) => this.showVotes(answer));
  weights = new Asker("weights", (answer) => this.showWeights(answer));
  picture = new Image();

  constructor() {
    this.canvas = element("canvas", { className: "lsp-sketch" });
    this.handle = element("div", { className: "lsp-handle", tabIndex: 0, role: "application" });
    this.handle.ariaLabel = "The explained patch. Move it with the arrow keys.";
    this.handle.onkeydown = (event) => this.takeKey(event);
    this.handle.onpointerdown = ({ pointerId }) => this.handle.setPointerCapture(pointerId);
    this.handle.onpointermove = (event) => this.followPointer(event);
    this.handle.onpointerup = (event) => {
      this.followPointer(event); // A finger that taps close to the handle lands on it.
      this.keep();
    };
    this.play = button("", () => (this.isPlaying ? this.pause() : this.start()));
    this.whole = button("Show the whole field", () => this.stopBuilding());
    this.progress = element("span");
    const step = button("Step", () => this.step());
    const transport = element("div", { className: "lsp-brush" }, this.play, step, this.whole);
    transport.append(this.progress);
    [this.own, this.alike, this.sum, this.vote] = [1, 2, 3, 4].map(() => element("section"));
    this.root = element("div", { className: "lsp-explainer" }, this.own, this.alike, this.sum);
    this.root.append(this.vote, transport);
    this.picture.onload = () => this.draw();
    chartNews.addEventListener("drawn", () => this.draw());
  }

  update(data) {
    const isOther = data.of !== this.data?.of;
    const isMoved = String(data.point) !== String(this.data?.point);
    this.data = data;
    if (isOther) this.stopBuilding();
    else if (isMoved && !this.isAheadOfPage && !this.building) this.returnToKept();
    this.draw();
  }

  /** Lay the canvas and the handle over the chart, which may have been made anew. */
  attach() {
    const chart = this.root.isConnected && chartNamed(this.data.chart);
    if (!chart?.plot?._fullLayout) return null;
    if (this.canvas.parentNode !== chart.frame) {
      chart.frame.append(this.canvas, this.handle);
      chart.plot.addEventListener("pointermove", (event) => {
        if (event.pointerType === "mouse" && !event.buttons) this.followPointer(event);
      });
      chart.plot.addEventListener("pointerleave", ({ pointerType }) => {
        if (pointerType === "mouse" && !this.building) this.returnToKept();
      });
    }
    return chart.plot;
  }

  followPointer(event) {
    const locate = !this.isPlaying && panelAt(this.attach(), event);
    if (locate) this.moveTo(locate(event));
  }

  takeKey(event) {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    this.pause();
    this.moveTo(this.point.map((at, axis) => at + direction[axis] * Math.max(this.data.step, 1)));
    this.isAheadOfPage = true;
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.keep(), KEY_REST_MS);
  }

  /** Put the point into the page's address. */
  async keep() {
    const [x, y] = this.point;
    this.isAheadOfPage = true;
    await post(this.data.choose, { x, y });
    this.isAheadOfPage = this.point[0] !== x || this.point[1] !== y;
  }

  moveTo([x, y]) {
    const [rows, columns] = this.data.shape;
    const within = (at, count) => Math.min(Math.max(Math.round(at), 0), count - 1);
    this.point = [within(x, columns), within(y, rows)];
    this.votes.ask(this.point);
    this.weights.ask(this.point);
    this.draw();
  }

  returnToKept() {
    this.point = this.data.point;
    this.votes.settle(this.data.votes);
    this.weights.settle(this.data.weights);
  }

  async begin() {
    if (this.building && !this.building.isFinished) return true;
    const { of } = this.data;
    const answer = await question("turns");
    if (!answer?.turns.length || of !== this.data.of) return false;
    if (!this.building || this.building.isFinished) this.building = new Building(answer);
    return true;
  }

  advance(count) {
    let corner;
    for (let k = 0; k < count && !this.building.isFinished; k++) corner = this.building.advance();
    if (corner) this.moveTo([corner[1] + this.data.side / 2, corner[0] + this.data.side / 2]);
  }

  async step() {
    this.pause();
    if (await this.begin()) this.advance(1);
    this.showTransport();
  }

  async start() {
    const playing = {};
    this.isPlaying = playing;
    this.showTransport();
    if (!(await this.begin())) return this.pause();
    let [before, due] = [performance.now(), 1];
    while (this.isPlaying === playing && this.root.isConnected && !this.building.isFinished) {
      this.advance(Math.floor(due));
      this.showTransport();
      await new Promise(requestAnimationFrame);
      const { done, turns } = this.building ?? { done: 0, turns: [] };
      const rate = Math.min(PLAY.firstRate + PLAY.growth * done, turns.length / PLAY.seconds);
      due = (due % 1) + (rate * (performance.now() - before)) / 1000;
      before = performance.now();
    }
    if (this.isPlaying === playing) this.stopBuilding();
  }

  pause() {
    this.isPlaying = null;
    this.showTransport();
  }

  stopBuilding() {
    this.building = null;
    this.pause();
    this.returnToKept();
  }

  showTransport() {
    const { building } = this;
    const idle = building ? "Play" : "Play: build the field";
    const label = this.isPlaying ? "Pause" : idle;
    if (this.play.textContent !== label) this.play.textContent = label;
    this.whole.hidden = !building;
    this.progress.textContent = building
      ? `${building.done} of ${building.turns.length} patches`
      : "";
  }

  showVotes(answer) {
    const { patch, prediction } = this.data.colours;
    this.shown = answer;
    this.root.classList.toggle("lsp-nowhere", Boolean(answer.problem));
    this.draw();
    if (answer.problem) return this.own.querySelector("p")?.replaceChildren(answer.problem);
    const strongest = Math.max(...answer.votes.map(([, strength]) => strength), 1e-9);
    const thin = { stroke: patch, opacity: 0.6 };
    const spokes = answer.votes.map(([angle, strength]) =>
      spoke(angle, 0.3 + (0.65 * Math.max(strength, 0)) / strongest, thin),
    );
    const [around, pull] = answer.surroundings;
    if (pull > 0) spokes.push(spoke(around, 0.9, { stroke: "#888", "stroke-dasharray": "3 3" }));
    spokes.push(spoke(answer.angle, 0.45, { stroke: prediction, class: "lsp-thick" }));
    const says = (...parts) => element("p", {}, ...parts);
    this.own.replaceChildren(
      thumbnail({ ...answer.patch, strokes: [] }, "none", patch),
      says(
        "1. Take one ",
        word("patch", patch),
        ". Point at the print, tap it, or use the arrow keys.",
      ),
    );
    this.sum.replaceChildren(
      thumbnail(answer.patch, prediction, patch),
      says("3. The sum of weight × label is this patch's ", word("vote", prediction), "."),
    );
    const count = answer.count === 1 ? "one patch covers" : `${answer.count} patches cover`;
    this.vote.replaceChildren(
      svg("svg", { viewBox: "-1 -1 2 2" }, ...spokes),
      says(
        `4. Here ${count} the dot${pull > 0 ? ", and the surroundings vote too" : ""}. `,
        "The votes add up to the ",
        word(`prediction, ${degrees(answer.angle)}`, prediction),
        `. ${answer.remark}`,
      ),
    );
  }

  showWeights({ problem, neighbours, count, sum }) {
    if (problem) {
      if (!this.shown?.problem) this.alike.replaceChildren(element("p", {}, problem));
      return;
    }
    const { label, weight } = this.data.colours;
    const figures = neighbours.map((own) => {
      const text = `${own.alpha > 0 ? "+" : "−"}${Math.abs(own.alpha).toPrecision(2)}`;
      const caption = element("figcaption", {}, word(text, weight));
      if (own.from === "your corrections") caption.append(element("br"), "yours");
      return element("figure", { title: own.from }, thumbnail(own, label, "#888"), caption);
    });
    const words = ["2. Each training patch has a ", word("label", label), ", and gets a "];
    words.push(word("weight α", weight), ", which is largest for those most like this one.");
    const rest = `These are the largest and the most negative of ${count.toLocaleString("en")} weights`;
    this.alike.replaceChildren(
      element("p", {}, ...words),
      element("div", {}, ...figures),
      element("small", {}, `${rest}, which add up to ${sum.toFixed(2)}.`),
    );
  }

  draw() {
    const plot = this.data && this.point && this.attach();
    if (!plot) return;
    const { xaxis, yaxis, width, height } = plot._fullLayout;
    const { side, colours, shape } = this.data;
    Object.assign(this.canvas, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    });
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.rect(xaxis._offset, yaxis._offset, xaxis._length, yaxis._length);
    pen.clip();
    const zoom = xaxis.d2p(1) - xaxis.d2p(0);
    const [left, top] = [xaxis._offset + xaxis.d2p(0), yaxis._offset + yaxis.d2p(0)];
    pen.translate(left, top);
    pen.scale(zoom, zoom);
    if (this.building) {
      const { source } = plot.layout.images[0];
      if (this.picture.src !== source) this.picture.src = source;
      pen.drawImage(this.picture, -0.5, -0.5, shape[1], shape[0]);
      Object.assign(pen, { strokeStyle: colours.prediction, lineWidth: 1.6 / zoom });
      pen.stroke(this.building.path());
    }
    const corners = this.shown?.corners ?? [];
    Object.assign(pen, { fillStyle: colours.patch, globalAlpha: 0.35 / (corners.length + 1) });
    for (const [y, x] of corners) pen.fillRect(x - 0.5, y - 0.5, side, side);
    Object.assign(pen, { strokeStyle: colours.patch, lineWidth: 3 / zoom, globalAlpha: 1 });
    for (const [y, x] of corners.slice(0, 1)) pen.strokeRect(x - 0.5, y - 0.5, side, side);
    const [x, y] = this.point;
    pen.beginPath();
    pen.arc(x, y, 4 / zoom, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: "#111", strokeStyle: "white", lineWidth: 1.5 / zoom });
    pen.fill();
    pen.stroke();
    Object.assign(this.handle.style, { left: `${left + x * zoom}px`, top: `${top + y * zoom}px` });
    Object.assign(this.handle.dataset, { x, y });
  }
}

const own = new Explainer();

export default function explainer({ parentElement, text }) {
  if (own.root.parentNode !== parentElement) parentElement.append(own.root);
  own.update(JSON.parse(text));
}
