// Views that are arrays of cells on a canvas: an image, and the density of its scores.

const rgb = (color) => [1, 3, 5].map((start) => parseInt(color.slice(start, start + 2), 16));

// One flag for each cell whose middle lies inside an outline.
function cellsInside(outline, width, height) {
  const inside = new Uint8Array(width * height);
  for (let line = 0; line < height; line++) {
    const y = line + 0.5;
    const crossings = outline.flatMap(([x0, y0], corner) => {
      const [x1, y1] = outline[(corner + 1) % outline.length];
      return y0 <= y === y1 <= y ? [] : [clamp(Math.round(x0 + ((y - y0) / (y1 - y0)) * (x1 - x0)), 0, width)];
    });
    crossings.sort((first, second) => first - second);
    for (let k = 0; k < crossings.length; k += 2) inside.fill(1, line * width + crossings[k], line * width + crossings[k + 1]);
  }
  return inside;
}

function drawn(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// A drawing that is stretched over its parent, with lines that keep their width.
const overlay = (width, height, ...children) => drawn("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" }, ...children);

function card(name, title, size, ...children) {
  const header = div("ea-header", element("h3", {}, title));
  const node = element("section", { className: `ea-card ea-${size}` }, header, ...children);
  node.dataset.view = name;
  return { node, header };
}

// Round numbers between two ends, each with its share of the way.
function ticksBetween([start, end]) {
  const rough = Math.abs(end - start) / 5;
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  const first = Math.ceil(Math.min(start, end) / step);
  const values = range(Math.floor(Math.max(start, end) / step) - first + 1).map((k) => (first + k) * step);
  return values.map((value) => [(value - start) / (end - start), written(value, 7)]);
}

// Puts ticks and titles around a plot, and gives the function that writes them.
function axesAround(plot) {
  const [across, up, xTitle, yTitle] = ["x-ticks", "y-ticks", "x-title", "y-title"].map((name) => div(`ea-${name}`));
  const placed = (side) => ([share, text]) => Object.assign(span("", text), { style: `${side}: ${100 * share}%` });
  function write(titles, xTicks, yTicks) {
    [xTitle.textContent, yTitle.textContent] = titles;
    across.replaceChildren(...xTicks.map(placed("left")));
    up.replaceChildren(...yTicks.map(placed("bottom")));
  }
  return { node: div("ea-axes", yTitle, up, plot, across, xTitle), write };
}

// `tool` gives the name of the one in use. `onselect` gets a flag for each cell, and `describe` a cell.
class Cells {
  constructor(width, height, tool, onselect, describe) {
    this.canvas = element("canvas", { width, height });
    this.outline = drawn("polygon", { class: "ea-outline" });
    const tip = Object.assign(div("ea-tooltip"), { hidden: true });
    this.node = div("ea-cells", this.canvas, overlay(width, height, this.outline), tip);
    const at = ({ clientX, clientY }) => {
      const box = this.canvas.getBoundingClientRect();
      return [((clientX - box.left) / box.width) * width, ((clientY - box.top) / box.height) * height];
    };
    const cellAt = ([x, y]) => clamp(Math.floor(y), 0, height - 1) * width + clamp(Math.floor(x), 0, width - 1);
    let path = null;
    const shape = () => {
      const [[x0, y0], [x1, y1]] = [path[0], path.at(-1)];
      return tool() === "Lasso" ? path : [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
    };
    this.node.onpointerdown = (event) => {
      if (event.button) return;
      this.node.setPointerCapture(event.pointerId);
      [path, tip.hidden] = [[at(event)], true];
    };
    this.node.onpointermove = (event) => {
      if (path && tool() !== "Click") {
        path.push(at(event));
        this.outline.setAttribute("points", shape().join(" "));
      } else if (describe && event.pointerType === "mouse") {
        tip.replaceChildren(...describe(cellAt(at(event))));
        tip.hidden = false;
        tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
        tip.style.top = `${event.clientY + 14}px`;
      }
    };
    this.node.onpointerleave = () => (tip.hidden = true);
    this.node.onpointercancel = () => (path = null);
    this.node.onpointerup = (event) => {
      if (!path) return;
      const inside = cellsInside(shape(), width, height);
      if (!inside.includes(1)) inside[cellAt(at(event))] = 1;
      path = null;
      onselect(inside, event.shiftKey);
      this.outline.removeAttribute("points");
    };
  }

  // `paint` writes a cell's red, green, blue and opacity into the bytes from a position on.
  draw(paint) {
    const context = this.canvas.getContext("2d");
    const image = context.createImageData(this.canvas.width, this.canvas.height);
    for (let cell = 0; 4 * cell < image.data.length; cell++) paint(cell, image.data, 4 * cell);
    context.putImageData(image, 0, 0);
  }
}
