// A slider that reports while it is dragged. Its Python side is lsp/ui/slider.py.

import { answerTo, element, nextSerial, shortcut } from "./page.js";

// A drag waits this long for a picture before it gives that one up for the newest position.
const PATIENCE_MS = 1200;
const REST_MS = 120; // After this long at one position, the whole page catches up.

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

class Slider {
  held = false; // The pointer is down, or a key repeats.
  busy = false; // The server has not answered the last report yet.
  overdue = false; // Nor did it in time, so the next report must interrupt it.
  sent = { serial: 0, partial: false }; // After a partial report, the page has yet to catch up.

  constructor(parent) {
    this.input = element("input", { type: "range", min: 0, step: 1 });
    this.label = element("span");
    this.value = element("span", { className: "lsp-value" });
    this.help = element("div", { className: "lsp-help" });
    const ask = element("button", { type: "button", ariaLabel: "Help" }, "?");
    ask.onclick = () => ask.focus(); // Safari gives a tapped button no focus by itself.
    const heading = element("div", {}, this.label, this.value, ask, this.help);
    this.root = element("div", { className: "lsp-slider" }, heading, this.input);
    parent.append(this.root);

    this.input.onpointerdown = () => {
      this.held = true;
    };
    this.input.onkeydown = (event) => {
      this.held = event.repeat;
    };
    this.input.oninput = () => {
      this.show();
      this.report();
    };
    for (const ending of ["pointerup", "pointercancel", "keyup", "blur"]) {
      this.input.addEventListener(ending, () => {
        const wasHeld = this.held;
        this.held = false;
        if (wasHeld) this.report();
      });
    }
  }

  update(data, send) {
    Object.assign(this, { data, send });
    this.label.textContent = data.label;
    this.help.textContent = data.help;
    this.input.ariaLabel = data.label;
    this.input.ariaDescription = data.help;
    this.input.disabled = data.disabled;
    this.input.max = data.stops.length - 1;
    // An answer to an earlier position must not pull the thumb back.
    if (!this.held && data.serial >= this.sent.serial) {
      this.input.value = data.index;
      this.sent.index = data.index;
      this.show(data.text);
    }
  }

  show(text = this.data.stops[this.input.valueAsNumber]) {
    this.value.textContent = text;
    this.input.ariaValueText = text;
  }

  async report() {
    const index = this.input.valueAsNumber;
    const moved = index !== this.sent.index;
    if (this.held) {
      if (!moved || !this.data.live || this.busy) return;
    } else if (!moved && (this.busy || !this.sent.partial)) {
      return; // The work under way is for this very position, so let it finish.
    }
    const quick = moved && !this.busy && !this.overdue ? shortcut() : null;
    const serial = nextSerial();
    this.sent = { serial, index, partial: this.held || Boolean(quick) };
    this.busy = true;
    (quick ?? this.send)("move", { name: this.data.name, serial, index, dragging: this.held });
    const answered = await answerTo(serial, PATIENCE_MS);
    if (this.sent.serial !== serial) return;
    this.busy = false;
    this.overdue = !answered;
    const atRest = !this.held && this.input.valueAsNumber === index;
    if (atRest) await pause(REST_MS);
    if (this.sent.serial === serial) this.report();
  }
}

const sliders = new WeakMap();

export default function slider({ parentElement, text, setStateValue }) {
  if (!sliders.has(parentElement)) sliders.set(parentElement, new Slider(parentElement));
  sliders.get(parentElement).update(JSON.parse(text), setStateValue);
}
