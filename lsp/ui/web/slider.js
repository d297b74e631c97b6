// A slider that reports while it is dragged. Its Python side is in lsp/ui/widgets/settings.py.

import { CurvePlot, noteMove } from "./curves.js";
import { post } from "./mailbox.js";
import { showMeaning } from "./meaning.js";
import { element, pause, run, runNews } from "./page.js";
import { preview } from "./preview.js";

// A drag waits this long for a picture before it gives that one up for the newest position.
const PATIENCE_MS = 1200;
const REST_MS = 200; // After a key press and this long, the page catches up with the preview.

class Slider {
  held = false; // The pointer is down, or a key repeats.
  busy = false; // The server has not answered the last report yet.
  previewing = false; // A preview is on its way.
  previewed = null; // The position that the figures show, while the page has yet to be told of it.
  sent = { answered: true, partial: false }; // A partial report is one from the middle of a drag.

  constructor(parent) {
    this.input = element("input", { type: "range", min: 0, step: 1 });
    this.label = element("span");
    this.value = element("span", { className: "lsp-value" });
    this.help = element("div", { className: "lsp-help" });
    const ask = element("button", { type: "button", ariaLabel: "Help" }, "?");
    ask.onclick = () => ask.focus(); // Safari gives a tapped button no focus by itself.
    const heading = element("div", {}, this.label, this.value, ask, this.help);
    this.curve = new CurvePlot();
    this.root = element("div", { className: "lsp-slider" }, heading, this.curve.root, this.input);
    parent.replaceChildren(this.root);

    this.input.onpointerdown = () => {
      this.held = true;
    };
    this.input.onkeydown = (event) => {
      this.held = event.repeat;
    };
    this.input.oninput = () => {
      this.show();
      this.report();
      noteMove(this.data.key);
      showMeaning(this);
    };
    for (const ending of ["pointerup", "pointercancel", "keyup", "blur"]) {
      this.input.addEventListener(ending, () => {
        const wasHeld = this.held;
        this.held = false;
        if (!wasHeld) return;
        this.report();
        showMeaning(this);
      });
    }
  }

  update(data) {
    this.data = data;
    this.label.textContent = data.label;
    this.help.textContent = data.help;
    this.input.ariaLabel = data.label;
    this.input.ariaDescription = data.help;
    this.input.disabled = data.disabled;
    this.input.max = data.stops.length - 1;
    if (data.curve) this.curve.reserve(data.key, data.stops.length);
    else this.curve.root.hidden = true;
    this.followPage();
  }

  /** An answer to an earlier position must not pull the thumb back. */
  followPage() {
    if (this.held || this.previewing || this.isAheadOfPage) return;
    this.input.value = this.data.index;
    this.sent.index = this.data.index;
    this.show(this.data.text);
  }

  show(text = this.data.stops[this.input.valueAsNumber]) {
    this.value.textContent = text;
    this.input.ariaValueText = text;
  }

  /** Whether the page has yet to be drawn for the position that was last previewed or sent. */
  get isAheadOfPage() {
    return this.previewed !== null || !this.sent.answered;
  }

  /** A preview knows only the settings of the last whole run, and this slider's position. */
  get canPreview() {
    const isOwnRun = this.previewed !== null || (this.sent.afterPreview && this.isAheadOfPage);
    const isUpToDate = run.finished === run.started || isOwnRun;
    return this.data.live && isUpToDate && run.previews.includes(this.data.key);
  }

  report() {
    if (this.previewing) return;
    const index = this.input.valueAsNumber;
    const moved = index !== (this.previewed ?? this.sent.index);
    if (moved && this.canPreview && !this.sent.partial) this.showPreview(index);
    else if (moved || !this.held) this.runPage(index);
  }

  async showPreview(index) {
    this.previewing = true;
    const worked = await preview(this, index);
    this.previewing = false;
    if (!this.root.isConnected) return;
    if (!worked) return this.runPage(this.input.valueAsNumber);
    this.previewed = index;
    if (!this.held && this.input.valueAsNumber === index) await pause(REST_MS);
    if (this.previewed === index) this.report();
  }

  async runPage(index) {
    const afterPreview = this.previewed !== null;
    const moved = afterPreview || index !== this.sent.index;
    if (this.held) {
      if (!moved || !this.data.live || this.busy) return;
    } else if (!moved && (this.busy || !this.sent.partial)) {
      return; // The work under way is for this very position, so let it finish.
    }
    const sent = { index, partial: this.held, afterPreview, answered: false };
    Object.assign(this, { sent, previewed: null, busy: true });
    const moving = { word: this.data.words[index], dragging: this.held };
    const answer = post(this.data.move, moving).then(() => {
      sent.answered = true;
    });
    await Promise.race([answer, pause(PATIENCE_MS)]);
    if (this.sent !== sent) return;
    this.busy = false;
    if (this.previewed === null) this.report();
  }
}

const sliders = new Map();

/** Tell the page of every position that only a preview has shown so far. */
export function reportPreviewed() {
  for (const own of sliders.values()) {
    if (own.previewing || own.previewed !== null) own.runPage(own.input.valueAsNumber);
  }
}

// A slider whose data have not changed gets no update, though its thumb may have been moved.
runNews.addEventListener("finished", async () => {
  await pause(0);
  for (const [place, own] of sliders) {
    if (!place.isConnected) sliders.delete(place);
    else if (!own.busy) own.followPage();
  }
});

export default function slider({ parentElement, text }) {
  if (!sliders.has(parentElement)) sliders.set(parentElement, new Slider(parentElement));
  sliders.get(parentElement).update(JSON.parse(text));
}
