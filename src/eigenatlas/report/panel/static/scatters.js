// The views in which each row is a point: the scores, the Moran scatter plot, and T² against Q.

// What was worked out for a pair of components holds for either order.
const forPlane = (entries, plane) => entries.find(({ pair }) => plane.every((place) => pair.includes(place)));

// The axes hold every period, so that they stand still while the points move.
function showPoints(view, xs, ys, { coloring, unfitted, limits = [extent([xs]), extent([ys])], ...rest }) {
  const { items } = view;
  const draw = (limits) => {
    const shown = xs.map((x, item) => (items.shows(item) ? x : NaN));
    const crossed = { name: "Outside the fit", members: unfitted?.filter((item) => items.shows(item)), xs, ys };
    view.show({ renderers: [view.painter.dots(shown, ys, coloring)], crossed, hits: pointHits(shown, ys), limits, ...rest });
  };
  if (!view.redraw && items instanceof PeriodRows) items.onPeriod(() => view.redraw());
  view.redraw = () => draw();
  draw(limits);
}

function undrawn(xs, nouns, reason) {
  const count = xs.filter(Number.isNaN).length;
  return count ? `Not drawn: ${counted(count, nouns)} ${reason}.` : "";
}

// `onPlane` hears of each choice of components, the first included.
function scoresView(data, onPlane) {
  const { rows, inks, components, nouns, unfitted } = data;
  const scores = data.inRole("score").map(({ values }) => values);
  const alone = components.length === 1;
  const view = new View("scores", data.arrows.length ? "Biplot" : "Scores", "large", rows, inks, { equal: !alone });
  const gaps = undrawn(scores[0], nouns, `without scores${data.periods ? ", over all periods" : ""}`);
  if (alone) {
    const caption = `There is one component. Points are spread up and down only to be seen. ${gaps}`;
    view.axes[1].visible = false;
    view.recolor = () => {
      // Steps of the golden ratio spread the points evenly, and the same way every time.
      const heights = Float32Array.from(scores[0], (_, row) => 0.6 * ((row * 0.618034) % 1) - (data.groups?.codes?.[row] ?? 0));
      showPoints(view, scores[0], heights, { coloring: data.groups, unfitted, titles: components, caption });
    };
    view.recolor();
    onPlane([0]);
    return view;
  }

  let plane = data.plane.length === 2 ? data.plane : [0, 1];
  const options = data.inRole("score");
  const pickers = ["Component across", "Component up"].map((label, side) => picker(label, options, plane[side], (place) => {
    plane = plane[1 - side] === place ? [plane[1], plane[0]] : plane.map((old, each) => (each === side ? place : old));
    pickers[1 - side].selectedIndex = plane[1 - side];
    draw();
  }));
  view.header.append(element("label", {}, "x", pickers[0]), element("label", {}, "y", pickers[1]));

  const trails = data.periods && trailsOf(data);

  function draw() {
    trails?.follow(scores[plane[0]], scores[plane[1]]);
    const arrows = forPlane(data.arrows, plane);
    const tips = plane.map((place) => arrows?.tips[arrows.pair.indexOf(place)] ?? []);
    showPoints(view, scores[plane[0]], scores[plane[1]], {
      coloring: data.groups, unfitted,
      over: [...(trails ? [trails.lines] : []), ...(arrows ? arrowMarks(view, arrows.names, ...tips) : [])],
      limits: plane.map((place, side) => extent([scores[place], tips[side].map((tip) => 1.2 * tip)])),
      titles: plane.map((place) => components[place]),
      guides: crosshair(inks),
      caption: `${arrows?.caption ?? ""} ${gaps}`,
      facts: (row) => plane.map((place) => [options[place].name, written(scores[place][row])]),
    });
    onPlane(plane);
  }
  view.recolor = draw;
  draw();
  return view;
}

// `follow` switches to a component by its name, if it was tested.
function moranView(data, size) {
  const { places: rows, inks, moran } = data;
  const nouns = rows === data.rows ? data.nouns : ["place", "places"];
  const view = new View("moran", "Moran scatter plot", size, rows, inks);
  const select = picker("Component of the Moran scatter plot", moran, 0, draw);
  if (moran.length > 1) view.header.append(select);

  function draw(place, keepZoom = false) {
    const { name, lines, ...ofRows } = moran[place];
    const [x, y, coloring] = [rows.gather(ofRows.x), rows.gather(ofRows.y), rows.gatherColoring(ofRows.coloring, inks)];
    const [slope, intercept] = lines[data.rows.period ?? 0];
    const fitted = new models.Slope({ gradient: slope, y_intercept: intercept, line_color: inks.ink });
    select.selectedIndex = place;
    showPoints(view, x, y, {
      coloring,
      limits: keepZoom ? null : [extent([ofRows.x]), extent([ofRows.y])],
      key: classKey(coloring, rows),
      titles: [`${name}, standardised`, "Spatial lag"],
      guides: [...crosshair(inks), fitted],
      caption: `Slope ${slope === null ? "undefined" : withDecimals(slope, 3)}. ${undrawn(x, nouns, "isolated or undefined")}`,
      facts: (row) => [[`${name} clusters`, coloring.looks[coloring.codes[row]].name], ["Spatial lag", written(y[row])]],
    });
  }
  view.follow = (component) => {
    const place = moran.findIndex(({ name }) => name === component);
    if (place >= 0 && place !== select.selectedIndex) draw(place);
  };
  rows.onPeriod(() => draw(select.selectedIndex, true));
  draw(0);
  return view;
}

function oddnessView(data) {
  const { rows, inks, inRole, limits } = data;
  const view = new View("oddness", "Odd rows", "small", rows, inks);
  const distances = inRole("t2", "q").map(({ role, values }) => ({ name: role === "q" ? "Q" : "T²", values, limit: limits[role] }));
  const numbers = { name: "Row", values: Float32Array.from(rows.labels, (_, row) => row + 1), limit: null };
  const odd = () => range(rows.length).filter((row) => rows.shows(row) && inRole("odd")[0].texts[row] === "True");
  const selectOdd = button("", (event) => rows.select(odd(), event.shiftKey));
  const count = () => Object.assign(selectOdd, { textContent: `Select ${whole(odd().length)} odd`, hidden: !odd().length });
  view.header.append(count());
  rows.onPeriod(count);
  const guides = [];
  const [across, up] = (distances.length === 2 ? distances : [numbers, ...distances]).map(({ name, values, limit }, side) => {
    // Far outliers would press all other rows into a corner.
    const rooted = limit > 0 && values.some((value) => value > 5 * limit);
    const scale = rooted ? Math.sqrt : Number;
    if (rooted) view.axes[side].formatter = tickFormatter("tick * Math.abs(tick)");
    const ends = limit === null ? [] : [0, scale(limit)];
    if (ends.length) guides.push(rule(side ? "width" : "height", ends[1], inks.muted, [4, 3]));
    const scaled = values.map((value) => scale(value));
    return { title: rooted ? `${name} (√ scale)` : name, scaled, limits: extent([scaled, ends]) };
  });
  view.recolor = () => showPoints(view, across.scaled, up.scaled, {
    coloring: data.groups,
    limits: [across.limits, up.limits],
    titles: [across.title, up.title],
    guides,
    caption: `T² is how far out a row lies${distances.length === 2 ? ", and Q how badly the components fit it" : ""}. `
      + (guides.length ? `Dashes mark the ${limits.level} limit.` : ""),
    facts: (row) => distances.map(({ name, values }) => [name, written(values[row])]),
  });
  view.recolor();
  return view;
}
