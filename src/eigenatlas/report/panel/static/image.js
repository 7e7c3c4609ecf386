// The linked views of an image: its pixels, the density of their scores, and their mean spectrum.

const EMPTY = 255;
const PIXELS = ["pixel", "pixels"];
const IMAGE_TOOLS = { Click: "Click or tap to select", Box: "Drag a box to select", Lasso: "Draw around a region to select it" };

const scoreOf = ({ ends: [low, high] }, code) => low + ((code + 0.5) / EMPTY) * (high - low);

// The selection is a flag for each pixel. Empty pixels are never part of it.
class Selection {
  constructor(codes) {
    this.known = codes.map((code) => code !== EMPTY);
    this.total = this.known.reduce((sum, flag) => sum + flag, 0);
    Object.assign(this, { mask: new Uint8Array(codes.length), count: 0, listeners: [] });
  }

  select(test, adding = false) {
    this.mask = this.mask.map((flag, pixel) => this.known[pixel] && ((adding && flag) || test(pixel)));
    this.count = this.mask.reduce((sum, flag) => sum + flag, 0);
    for (const listener of this.listeners) listener();
  }

  // The listener also runs now.
  watch(listener) {
    this.listeners.push(listener);
    listener();
  }
}

// The ways to colour the image. Each has its `key`, and gives a pixel's value in one channel.
function imageLayers({ components, classes, inks }, selection) {
  const fromTable = (codes, colors) => {
    const table = colors.map(rgb);
    return (pixel, channel) => table[codes[pixel]][channel];
  };
  const shares = (component, low, high) => range(EMPTY).map((code) => clamp((scoreOf(component, code) - low) / (high - low), 0, 1));
  const swatch = (color) => Object.assign(span("ea-swatch"), { style: `background-color: ${color}` });
  const layers = components.map((component) => {
    const { low, high, palette } = component.scale;
    const colors = shares(component, low, high).map((share) => palette[Math.min(Math.floor(share * palette.length), palette.length - 1)]);
    return { name: component.title, value: fromTable(component.codes, colors), key: scaleKey({ ...component.scale, values: [] }, inks) };
  });
  if (components.length >= 3) {
    const levels = components.slice(0, 3).map((component) => shares(component, ...component.stretch));
    layers.unshift({
      name: "Colour composite",
      value: (pixel, channel) => 255 * levels[channel][components[channel].codes[pixel]],
      key: ["#f00", "#0f0", "#00f"].map((color, channel) => span("ea-entry", swatch(color), components[channel].name)),
    });
  }
  for (const { name, codes, looks } of classes) {
    const entry = (look, code) => {
      const node = button(swatch(look.color), (event) => selection.select((pixel) => codes[pixel] === code, event.shiftKey));
      node.append(look.name);
      return look.name === "No value" ? [] : Object.assign(node, { title: `Select ${look.name}` });
    };
    layers.push({ name, value: fromTable(codes, looks.map(({ color }) => color)), key: looks.flatMap(entry) });
  }
  return layers;
}

function imageView(data, selection, tool) {
  const { width, lines, step, components } = data;
  const describe = (pixel) => [
    element("b", {}, `Line ${whole(lines[Math.floor(pixel / width)])}, column ${whole((pixel % width) * step)}${selection.known[pixel] ? "" : " is empty"}`),
    ...components.filter(() => selection.known[pixel]).flatMap((component) => {
      const code = component.codes[pixel];
      const relation = code === 0 ? "≤" : code === EMPTY - 1 ? "≥" : "≈";
      return [span("ea-name", component.name), span("", `${relation} ${written(scoreOf(component, code), 2)}`)];
    }),
  ];
  const cells = new Cells(width, lines.length, tool, (inside, adding) => selection.select((pixel) => inside[pixel], adding), describe);
  cells.node.classList.add("ea-image");
  cells.node.style.setProperty("--shape", width / (lines.length * data.aspect));
  const [layers, key] = [imageLayers(data, selection), div("ea-key")];
  const select = picker("What the image shows", layers, 0, draw);

  function draw() {
    const { value, key: entries } = layers[select.selectedIndex];
    const { known, mask, count } = selection;
    if (key.firstChild !== entries[0]) key.replaceChildren(...entries);
    cells.draw((pixel, bytes, at) => {
      if (!known[pixel]) return;
      // The rest turn dark and grey, and keep enough of their pattern to find one's way by.
      const dark = count && !mask[pixel] && 20 + (value(pixel, 0) + value(pixel, 1) + value(pixel, 2)) / 14;
      for (let channel = 0; channel < 3; channel++) bytes[at + channel] = dark || (count ? 50 + 0.8 * value(pixel, channel) : value(pixel, channel));
      bytes[at + 3] = 255;
    });
  }
  selection.watch(draw);
  const { node, header } = card("image", "Image", "large", cells.node, key);
  header.append(select);
  return node;
}

function densityView({ components, plane, density, lit }, selection, tool) {
  const shift = selection.total > 50_000 ? 1 : 2;
  const side = 256 >> shift;
  const pickers = ["across", "up"].map((way, axis) => picker(`Component ${way}`, components, plane[axis] ?? Math.min(axis, components.length - 1), draw));
  const shown = () => pickers.map((select) => components[select.selectedIndex]);
  const cellOfPixel = ([x, y]) => (pixel) => (side - 1 - (y.codes[pixel] >> shift)) * side + (x.codes[pixel] >> shift);
  const cells = new Cells(side, side, tool, (inside, adding) => {
    const cellOf = cellOfPixel(shown());
    selection.select((pixel) => inside[cellOf(pixel)], adding);
  });
  const axes = axesAround(cells.node);
  const palettes = [density, lit].map((palette) => palette.map(rgb));

  function draw() {
    const [all, chosen, cellOf] = [new Uint32Array(side * side), new Uint32Array(side * side), cellOfPixel(shown())];
    selection.known.forEach((flag, pixel) => {
      all[cellOf(pixel)] += flag;
      chosen[cellOf(pixel)] += selection.mask[pixel];
    });
    const counts = [all, chosen];
    const most = counts.map((own) => Math.log(Math.max(2, ...own)));
    cells.draw((cell, bytes, at) => {
      const which = chosen[cell] ? 1 : 0;
      if (!all[cell]) return;
      bytes.set(palettes[which][Math.round((Math.log(counts[which][cell]) / most[which]) * (density.length - 1))], at);
      bytes[at + 3] = selection.count && !which ? 110 : 255;
    });
    const ticks = shown().map(({ ends: [low, high] }) => ticksBetween([low, low + ((high - low) * 256) / EMPTY]));
    axes.write(shown().map(({ title }) => title), ...ticks);
  }
  selection.watch(draw);
  const caption = div("ea-caption", "Darker cells hold more pixels, on a logarithmic scale. The furthest pixels are gathered at the edges.");
  const { node, header } = card("density", "Scores", "large", axes.node, caption);
  header.append(element("label", {}, "Across", pickers[0]), element("label", {}, "Up", pickers[1]));
  return node;
}

// The mean and the standard deviation of each band, among the kept pixels that have a flag.
function bandStatistics({ pixels, codes, low, unit }, mask) {
  const [sums, squares] = [new Float64Array(low.length), new Float64Array(low.length)];
  let count = 0;
  pixels.forEach((pixel, place) => {
    if (!mask[pixel]) return;
    count++;
    for (let band = 0; band < low.length; band++) {
      const code = codes[place * low.length + band];
      sums[band] += code;
      squares[band] += code * code;
    }
  });
  const mean = sums.map((sum, band) => low[band] + (unit[band] * sum) / count);
  const deviation = sums.map((sum, band) => unit[band] * Math.sqrt(Math.max(0, squares[band] - sum ** 2 / count) / Math.max(1, count - 1)));
  return { count, mean, deviation };
}

function spectrumView({ bands }, selection) {
  const { names, breaks, title = "" } = bands;
  const positions = bands.positions ?? range(names.length);
  const ends = extent([positions], bands.positions ? 0.01 : 0.4 / names.length);
  if (bands.falling) ends.reverse();
  const across = (band) => (positions[band] - ends[0]) / (ends[1] - ends[0]);
  const named = range(names.length).filter((band) => band % Math.ceil(names.length / 13) === 0);
  const xTicks = bands.positions ? ticksBetween(ends) : named.map((band) => [across(band), names[band]]);
  const stretches = [0, ...breaks].map((start, k) => range((breaks[k] ?? names.length) - start).map((band) => start + band));
  const [plot, key, all] = [div("ea-curves"), div("ea-key"), bandStatistics(bands, selection.known)];
  const axes = axesAround(plot);
  axes.node.classList.toggle("ea-named", !bands.positions);
  let own;

  selection.watch(() => {
    own = bandStatistics(bands, selection.mask);
    const [lower, upper] = [-1, 1].map((sign) => own.mean.map((mean, band) => mean + sign * own.deviation[band]));
    const [low, high] = extent([all.mean, lower, upper]);
    const points = (values, stretch) => stretch.map((band) => [across(band), (high - values[band]) / (high - low)]).join(" ");
    const curves = (name, { count, mean }) => (count ? stretches.map((stretch) => drawn("polyline", { class: name, points: points(mean, stretch) })) : []);
    const spread = (stretch) => drawn("polygon", { class: "ea-spread", points: `${points(lower, stretch)} ${points(upper, stretch.toReversed())}` });
    plot.replaceChildren(overlay(1, 1, ...(own.count ? stretches.map(spread) : []), ...curves("ea-all", all), ...curves("ea-own", own)));
    axes.write([title, "Mean value"], xTicks, ticksBetween([low, high]));
    const entry = (name, text) => span("ea-legend", span(`ea-swatch ${name}`), text);
    const nothing = selection.count ? "The page holds the bands of none of these pixels. Select a larger region." : "Select a region to see its mean.";
    key.replaceChildren(
      entry("ea-all", "The whole image"),
      own.count ? entry("ea-own", `The mean of ${counted(own.count, PIXELS)} selected, ± one standard deviation`) : span("ea-legend ea-muted", nothing),
    );
  });

  function save() {
    const numbers = (band) => [own.mean, own.deviation, all.mean].map((values) => Number(values[band].toPrecision(5)));
    saveCsv(["band,mean,standard_deviation,image_mean", ...names.map((name, band) => [quoted(name), ...numbers(band)].join())]);
  }
  return { node: card("spectrum", "Mean spectrum", "whole", axes.node, key).node, save, count: () => own.count };
}

function start(root) {
  const data = unpack(root.querySelector("script[type='application/json']").textContent);
  for (const [name, color] of Object.entries(data.inks)) root.style.setProperty(`--ea-${name}`, color);
  const selection = new Selection(data.components[0].codes);
  const tool = () => root.dataset.tool;
  const tools = toolSwitch(IMAGE_TOOLS, (name) => (root.dataset.tool = name));
  const spectrum = spectrumView(data, selection);
  const status = Object.assign(span("ea-status"), { role: "status" });
  const [clear, save] = [button("Clear", () => selection.select(() => false)), button("Download CSV", spectrum.save)];
  selection.watch(() => {
    status.textContent = `${selection.count ? whole(selection.count) : "None"} of ${counted(selection.total, PIXELS)} selected`;
    [clear.disabled, save.disabled] = [!selection.count, !spectrum.count()];
  });
  const hint = "Select a region of the scores to light up its pixels, or a region of the image to see its mean spectrum. Shift adds to a selection.";
  root.querySelector(".ea-waiting").replaceWith(element("p", {}, hint));
  root.append(
    div("ea-toolbar", tools, status, span("ea-actions", clear, save)),
    div("ea-views", imageView(data, selection, tool), densityView(data, selection, tool), spectrum.node),
  );
  root.dataset.ready = "";
}
