// How the selected rows differ from the rest.

const MOST_BARS = 12;
const DIFFERENCES = "Selected against the rest";

// The weighted mean of the rows whose flag is `side`. Rows outside the fit weigh nothing, unless they are alone.
function meanOf(values, mask, side, weights) {
  let [sum, total] = [0, 0];
  for (let row = 0; row < values.length; row++) {
    if (mask[row] !== side || Number.isNaN(values[row])) continue;
    const weight = weights ? weights[row] : 1;
    sum += weight * values[row];
    total += weight;
  }
  return total || !weights ? sum / total : meanOf(values, mask, side, null);
}

// For each variable, the two means and their difference in the fit's standard deviations.
function differences({ rows, variables, weights }) {
  const { mask } = rows;
  return variables.map(({ label: name, values, deviation }) => {
    const [rest, selected] = [0, 1].map((side) => meanOf(values, mask, side, weights));
    return { name, selected, rest, difference: deviation > 0 ? (selected - rest) / deviation : NaN };
  });
}

// Why there is nothing to compare, if that is so.
function nothingToCompare({ rows, nouns }) {
  const { mask } = rows;
  const count = mask.filter((flag) => flag === 1).length;
  if (!mask.includes(0)) return `All ${nouns[1]} are selected, so there is no rest to compare them with.`;
  return count ? "" : `Select some ${nouns[1]} to see what sets them apart.`;
}

function differenceCaption({ weights }) {
  return `The difference between the ${weights ? "weighted " : ""}means, in standard deviations.`;
}

function differenceBars(data, size) {
  const [body, caption] = [div("ea-comparison"), div("ea-caption")];
  const [node] = card("differences", DIFFERENCES, size, body, caption);
  // With room for the bars from the start, a selection does not move the other views.
  body.style.minHeight = `${1.35 * (Math.min(data.variables.length, MOST_BARS) + 1)}rem`;

  function bar({ name, selected, rest, difference }, reach) {
    const fill = span(difference > 0 ? "ea-higher" : "ea-lower");
    fill.style.width = `${(50 * Math.abs(difference)) / reach}%`;
    const signed = (difference >= 0.05 ? "+" : "") + withDecimals(difference, 1);
    const label = Object.assign(span("ea-wrapped", name), { title: name });
    return div("", label, span("ea-track", fill), element("b", {}, signed), span("", written(selected, 3)), span("", written(rest, 3)));
  }

  function draw() {
    const reason = nothingToCompare(data);
    const known = reason ? [] : differences(data).filter(({ difference }) => Number.isFinite(difference));
    const largest = known.sort((first, second) => Math.abs(second.difference) - Math.abs(first.difference)).slice(0, MOST_BARS);
    caption.textContent = "";
    if (!largest.length) return body.replaceChildren(div("ea-empty", reason || "These rows have no values to compare."));
    const reach = Math.max(1, Math.abs(largest[0].difference));
    const heads = div("ea-muted", ...["", "", "SD", "selected", "rest"].map((text) => span("", text)));
    largest.sort((first, second) => second.difference - first.difference);
    body.replaceChildren(div("ea-bars", heads, ...largest.map((each) => bar(each, reach))));
    const cut = known.length > MOST_BARS ? ` These are the ${MOST_BARS} largest of ${whole(known.length)}.` : "";
    caption.textContent = differenceCaption(data) + cut;
  }
  data.rows.onSelect(draw);
  data.rows.onPeriod(draw);
  draw();
  return node;
}

// Bands are too many for bars, and have an order.
function differenceCurve(data, bands) {
  const { inks, spectra } = data;
  const view = new View("differences", DIFFERENCES, "small", bands, inks);

  function draw() {
    const reason = nothingToCompare(data);
    const found = differences(data);
    const heights = Float64Array.from(found, ({ difference }) => difference);
    const curve = { x: broken(spectra, spectra.positions), y: broken(spectra, heights) };
    view.show({
      renderers: [fixed(models.Line, curve, { line_color: inks.accent, line_width: 1.3 })],
      hits: pointHits(spectra.positions, heights),
      limits: [axisLimits(spectra), extent([heights, [-1, 1]])],
      titles: [spectra.title, "Difference (SD)"],
      guides: [rule("width", 0, inks.rule)],
      caption: reason || differenceCaption(data),
      facts: (band) => [["Selected", written(found[band].selected)], ["Rest", written(found[band].rest)]],
    });
  }
  data.rows.onSelect(draw);
  data.rows.onPeriod(draw);
  draw();
  return view;
}
