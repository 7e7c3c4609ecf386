// The panel as a whole: which views it has, and the bar above them.

const TOOLS = {
  Click: "Click or tap a mark to select it",
  Box: "Drag a box to select",
  Lasso: "Draw around marks to select them",
  Zoom: "Drag a box to zoom in",
  Pan: "Drag to move a view",
};

// The plots, the elements in reading order, and the bands if there are any.
function layOut(data) {
  const spectral = data.spectra && bandViews(data);
  const scores = scoresView(data, (plane) => spectral?.draw(plane));
  const moran = data.moran.length > 0 && moranView(data, data.map || spectral ? "small" : "large");
  const map = data.map && mapView(data, (component) => moran && moran.follow(component));
  const oddness = oddnessView(data);
  const ofSpectra = spectral ? [...spectral.views, differenceCurve(data, spectral.bands)] : [];
  const views = [map, scores, spectral && curvesView(data), moran, oddness, ...ofSpectra].filter(Boolean);
  const cards = views.map(({ element }) => element);
  // The first line has room for two large cards.
  if (!spectral) cards.splice(map || moran ? cards.length : 1, 0, differenceBars(data, map || moran ? "small" : "large"));
  return { views, cards: [...cards, rowTable(data)], bands: spectral?.bands };
}

function toolbar(data, views, bands) {
  const { rows, nouns } = data;
  const linked = [rows, bands].filter(Boolean);
  const status = Object.assign(span("ea-status"), { role: "status" });
  const clear = button("Clear", () => linked.forEach((items) => items.select([])));
  const save = button("Download CSV", () => download(data));

  function update() {
    const [count, marked] = [rows.selected.length, bands?.selected.length];
    const [rest, shown] = [0, 1].map((side) => rows.mask.filter((flag) => flag === side).length);
    const ofRows = `${shown ? whole(shown) : "None"} of ${counted(rest + shown, nouns)} selected`;
    status.textContent = marked ? `${ofRows}, and ${counted(marked, ["band", "bands"])}` : ofRows;
    [clear.disabled, save.disabled] = [!count && !marked, !count];
  }
  for (const items of linked) items.onSelect(update);
  rows.onPeriod(update);
  update();
  return div("ea-toolbar", toolSwitch(TOOLS, (name) => views.forEach((view) => view.useTool(name))), status, span("ea-actions", clear, save), data.periods ? periodSlider(data) : "");
}

// The legend of the rows' colours, with a picker if there are several ways to colour them.
function groupKey(data, views) {
  const { colorings, rows, inks } = data;
  const key = div("ea-key ea-groups");
  if (!colorings.length) return key;
  const entries = () => (data.groups.codes ? classKey(data.groups, rows) : scaleKey(data.groups, inks));
  const title = colorings.length === 1 ? element("b", {}, data.groups.name) : picker("What colours the rows", colorings, 0, (place) => {
    data.groups = colorings[place];
    redraw();
    for (const view of views) view.recolor?.();
  });
  function redraw() {
    while (title.nextSibling) title.nextSibling.remove();
    key.append(...entries());
  }
  rows.onPeriod(redraw);
  key.append(title, ...entries());
  return key;
}

function hint({ nouns, groups, moran, periods }) {
  const legend = groups?.codes || moran.length ? " or legend" : "";
  const more = TOUCH ? "With Box or Lasso, a drag selects many." : "Shift adds to a selection.";
  return `Select ${nouns[1]} in any view${legend} to see them in all. ${more}${periods ? " A selection follows its places from period to period." : ""}`;
}

async function start(root) {
  const data = load(root.querySelector("script[type='application/json']").textContent);
  data.rows = new (data.periods ? PeriodRows : Items)("rows", data.labels, data.describe, data.periods);
  data.places = data.placeOfRow ? new Places(data.rows, data.placeOfRow) : data.rows;
  const { views, cards, bands } = layOut(data);
  for (const [name, color] of Object.entries(data.inks)) root.style.setProperty(`--ea-${name}`, color);
  root.querySelector(".ea-waiting").replaceWith(element("p", {}, hint(data)));
  root.append(toolbar(data, views, bands), groupKey(data, views), div("ea-views", ...cards));

  const plots = new (Bokeh.require("document").Document)();
  for (const { plot } of views) plots.add_root(plot);
  plots.idle.connect(() => { root.dataset.ready = ""; });
  const drawn = await Bokeh.embed.add_document_standalone(plots, root, views.map(({ frame }) => frame));
  // Bokeh would draw a dotted frame around the plot that was last clicked.
  for (const { canvas_view } of drawn.roots) canvas_view?.el.style.setProperty("--outline-width", "0");
}
