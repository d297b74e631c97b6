// What a mouse, a pen or a finger does on a plot, in the figure's own coordinates.

const STILL_PX = 6; // A press that moves less than this is a click.
const SVG = "http://www.w3.org/2000/svg";

/** The panel under the pointer, as a function from an event to `[x, y]`; null outside them all. */
export function panelAt(plot, event) {
  const box = plot.getBoundingClientRect();
  const along = (axis, pixel) => pixel - axis._offset;
  const within = (axis, pixel) => along(axis, pixel) >= 0 && along(axis, pixel) <= axis._length;
  const read = (axis, pixel) => axis.p2d(Math.min(Math.max(along(axis, pixel), 0), axis._length));
  for (const { xaxis, yaxis } of Object.values(plot._fullLayout?._plots ?? {})) {
    if (within(xaxis, event.clientX - box.x) && within(yaxis, event.clientY - box.y)) {
      const locate = (at) => [read(xaxis, at.clientX - box.x), read(yaxis, at.clientY - box.y)];
      return Object.assign(locate, { axis: xaxis._name });
    }
  }
  return null;
}

/** A line that shows a box or a stroke while it is being drawn, as this pen draws it. */
function sketch(plot, pen) {
  const box = plot.getBoundingClientRect();
  const canvas = document.createElementNS(SVG, "svg");
  const line = document.createElementNS(SVG, "polyline");
  canvas.classList.add("lsp-sketch");
  if (pen.tool === "stroke") {
    const { xaxis } = plot._fullLayout;
    const width = Math.abs(xaxis.d2p(pen.width) - xaxis.d2p(0));
    const round = { strokeLinecap: "round", strokeLinejoin: "round" };
    Object.assign(line.style, { stroke: pen.colour, strokeWidth: width, opacity: 0.6, ...round });
  }
  canvas.append(line);
  plot.after(canvas);
  return {
    show(events) {
      const points = events.map((event) => `${event.clientX - box.x},${event.clientY - box.y}`);
      line.setAttribute("points", points.join(" "));
    },
    remove: () => canvas.remove(),
  };
}

function outline(first, last) {
  const corner = (across, down) => ({ clientX: across.clientX, clientY: down.clientY });
  return [first, corner(last, first), last, corner(first, last), first];
}

/** Follow a press to its end, and `report` a "click" or, with a `tool`, a box or a stroke. */
export function follow(plot, first, pen) {
  const { tool, report } = pen;
  const locate = first.isPrimary && first.button === 0 && panelAt(plot, first);
  if (!locate) return;
  const events = [first];
  const drawing = tool ? sketch(plot, pen) : null;
  const listening = new AbortController();
  const listen = (type, listener) =>
    window.addEventListener(type, listener, { capture: true, signal: listening.signal });
  const stop = () => {
    listening.abort();
    drawing?.remove();
  };
  const moved = (event) =>
    Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) >= STILL_PX;

  listen("pointermove", (event) => {
    events.push(event);
    drawing?.show(tool === "box" ? outline(first, event) : events);
  });
  listen("pointercancel", stop); // The browser took it for a scroll.
  listen("pointerup", (last) => {
    stop();
    events.push(last);
    if (!events.some(moved)) report("click", [locate(first)]);
    else if (drawing) report(tool, (tool === "box" ? [first, last] : events).map(locate));
  });
}

/** What a figure's `meta.readout` says at a point, or "" off the foreground. */
export function readout({ step, columns, layers }, [x, y]) {
  const column = Math.min(Math.round(x / step), columns - 1);
  const row = Math.round(y / step);
  const words = [`x ${column * step}, y ${row * step}`];
  for (const layer of layers) {
    layer.bytes ??= atob(layer.codes);
    const code = layer.bytes.charCodeAt(row * columns + column);
    if (column < 0 || !code) return "";
    words.push(`${layer.name} ${((code - 1) * layer.scale).toFixed(layer.digits)}${layer.unit}`);
  }
  return words.join(" · ");
}
