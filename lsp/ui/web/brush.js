// The pens, the width and the history's buttons over a chart. See lsp/ui/widgets/brush.py.

import { isWaiting, post } from "./mailbox.js";
import { button, element } from "./page.js";

const STEPS = {
  undo: ["Undo", "Take back your last change to this image."],
  redo: ["Redo", "Bring back what you have undone."],
  clear: ["Clear", "Remove all the marks from this image. That can be undone too."],
};

export class Brush {
  ahead = {}; // The choices that the page has yet to be drawn for.

  /** `changed` is called when the user has chosen another pen. */
  constructor(changed) {
    this.changed = changed;
    this.pens = element("div", { role: "radiogroup", ariaLabel: "Draw with" });
    this.widths = element("select", { ariaLabel: "Brush width" });
    this.widths.onchange = () => this.choose("width", this.widths.value);
    this.steps = {};
    for (const [step, [label, title]] of Object.entries(STEPS)) {
      this.steps[step] = button(label, () => this.send(this.data.take, { step }), { title });
    }
    const steps = element("div", {}, ...Object.values(this.steps));
    this.root = element("div", { className: "lsp-brush" }, this.pens, this.widths, steps);
  }

  update(data) {
    this.data = data;
    this.root.hidden = !data;
    if (!data) return;
    const offered = JSON.stringify([data.pen.options, data.width.options]);
    if (offered !== this.offered) this.drawOptions();
    this.offered = offered;
    this.drawState();
  }

  chosen(what) {
    const { options, word } = this.data[what];
    const wanted = this.ahead[what]?.word ?? word;
    return options.find((option) => option.word === wanted) ?? options[0];
  }

  /** The pen as it is now, and what reports a gesture that is begun with it. */
  inHand() {
    const { word, tool, colour, width: own } = this.chosen("pen");
    const [action, width] = [this.data.draw, own ?? this.chosen("width").width];
    const report = (kind, points) => this.send(action, { kind, points, pen: word, width });
    return { tool, colour, width, report };
  }

  async choose(what, word) {
    const choice = { word };
    this.ahead[what] = choice;
    this.changed();
    await this.send(this.data[what].choose, choice);
    if (this.ahead[what] === choice) delete this.ahead[what];
  }

  async send(action, more) {
    const answer = post(action, more);
    this.drawState();
    await answer;
    if (this.data) this.drawState();
  }

  drawOptions() {
    const pens = this.data.pen.options.map(({ word, label, colour }) => {
      const pen = button(label, () => this.choose("pen", word), { role: "radio", value: word });
      pen.style.setProperty("--pen", colour);
      return pen;
    });
    this.pens.replaceChildren(...pens);
    const widths = this.data.width.options.map(({ word, label }) => new Option(label, word));
    this.widths.replaceChildren(...widths);
  }

  drawState() {
    const pen = this.chosen("pen");
    for (const own of this.pens.children) own.ariaChecked = own.value === pen.word;
    this.widths.value = this.chosen("width").word;
    this.widths.hidden = pen.tool === "box" || pen.width !== null;
    for (const [step, own] of Object.entries(this.steps)) {
      own.disabled = !this.data.steps[step] && !isWaiting(); // The server may have more by then.
    }
  }
}
