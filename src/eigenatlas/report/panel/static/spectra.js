// The views of spectra. The curves belong to the rows; the circle and the mean spectrum share the bands.

const STRIPE = "#fbe3d4";

// Values along the axis, with NaN wherever bands were cut out, so that no line joins two stretches.
function broken({ breaks }, values) {
  const result = new Float64Array(values.length + breaks.length).fill(NaN);
  [0, ...breaks].forEach((start, cuts) => result.set(values.subarray(start, breaks[cuts]), start + cuts));
  return result;
}

function axisLimits({ positions, falling }) {
  const limits = extent([positions], 0.01);
  return falling ? limits.reverse() : limits;
}

function curvesView(data) {
  const { rows, inks, variables, spectra } = data;
  const view = new View("spectra", "Spectra", "large", rows, inks);
  const options = [{ name: "As analysed", title: "Signal" }, { name: "Minus the mean", title: "Signal minus its mean" }];
  const x = broken(spectra, spectra.positions);

  function draw(place) {
    const curve = (row) => Float64Array.from(variables, ({ values, mean }) => values[row] - place * mean);
    const paths = { xs: range(rows.length).map(() => x), ys: range(rows.length).map((row) => broken(spectra, curve(row))) };
    view.show({
      renderers: [view.painter.lines("curve", paths, data.groups, 0.8, clamp(8 / Math.sqrt(rows.length), 0.35, 0.9))],
      hits: lineHits(paths),
      limits: [axisLimits(spectra), extent(paths.ys)],
      titles: [spectra.title, options[place].title],
    });
  }
  const select = picker("How the spectra are shown", options, 0, draw);
  view.header.append(select);
  view.recolor = () => draw(select.selectedIndex);
  draw(0);
  return view;
}

// The correlation circle, where there are two components, and the mean spectrum. `draw` takes their plane.
function bandViews({ inks, spectra, components, inRole }) {
  let plane;
  const describe = (band) => {
    const facts = plane.map((place) => [`r with ${inRole("score")[place].name}`, written(spectra.correlations[place][band], 3)]);
    const length = Math.hypot(...plane.map((place) => spectra.correlations[place][band]));
    return { name: spectra.labels[band], facts: [...facts, ["Arrow length", written(length, 3)]] };
  };
  const bands = new Items("bands", spectra.labels, describe);
  const circle = components.length > 1 && new View("circle", "Correlation circle", "small", bands, inks, { equal: true });
  const mean = new View("mean", "Mean spectrum", "small", bands, inks);

  function tips(view, xs, ys, coloring) {
    const always = {
      x: view.painter.field("x", xs), y: view.painter.field("y", ys), size: bands.length > 100 ? 3.5 : 6,
      fill_color: view.painter.color(coloring), line_color: null,
    };
    return view.painter.renderer(models.Scatter, always, {}, { fill_color: inks.faint });
  }

  function drawCircle(coloring) {
    const [xs, ys] = plane.map((place) => spectra.correlations[place]);
    const rays = { xs: Array.from(xs, (x) => [0, x]), ys: Array.from(ys, (y) => [0, y]) };
    const turn = range(121).map((step) => (step * Math.PI) / 60);
    const ring = fixed(models.Line, { x: turn.map(Math.cos), y: turn.map(Math.sin) }, { line_color: inks.rule });
    const atTips = pointHits(xs, ys);
    circle.show({
      renderers: [ring, circle.painter.lines("ray", rays, coloring, 0.5, 0.45), tips(circle, xs, ys, coloring)],
      hits: { within: atTips.within, nearest: anyHits([atTips, lineHits(rays)]).nearest },
      limits: [[-1.05, 1.05], [-1.05, 1.05]],
      titles: plane.map((place) => components[place]),
      guides: crosshair(inks),
      caption: "Select the tips of arrows to mark their bands on the mean spectrum.",
    });
  }

  function drawMean(coloring) {
    const { positions } = spectra;
    const stripe = { x: mean.painter.field("x", positions), line_color: null, line_width: clamp(400 / bands.length, 1.5, 6) };
    const line = { x: broken(spectra, positions), y: broken(spectra, spectra.mean) };
    mean.show({
      renderers: [
        mean.painter.renderer(models.VSpan, stripe, { line_color: STRIPE }, {}),
        fixed(models.Line, line, { line_color: inks.rule }),
        tips(mean, positions, spectra.mean, coloring),
      ],
      hits: pointHits(positions, spectra.mean),
      limits: [axisLimits(spectra), extent([spectra.mean])],
      titles: [spectra.title, "Mean signal, as measured"],
      key: scaleKey(coloring, inks),
      caption: `Coloured by ${circle ? "the length of each band's arrow" : "how closely each band follows the component"}.`,
    });
  }

  function draw(chosen) {
    plane = chosen;
    const lengths = forPlane(spectra.lengths, plane);
    const coloring = { ...lengths, values: Float32Array.from(lengths.values, (step) => step + 0.5) };
    if (circle) drawCircle(coloring);
    drawMean(coloring);
  }
  return { bands, views: [circle, mean].filter(Boolean), draw };
}
