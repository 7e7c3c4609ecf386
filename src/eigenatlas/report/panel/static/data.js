// The panel's data, and the selections that link its views.

const models = Bokeh.Models;

// Rows or bands: the one data source of all views that show them. `describe` gives an item's name and facts.
class Items {
  constructor(name, labels, describe) {
    Object.assign(this, { length: labels.length, labels, describe, periodListeners: [] });
    this.source = new models.ColumnDataSource({ name, data: { label: labels } });
  }

  get selected() {
    return Array.from(this.source.selected.indices);
  }

  // One flag for each item.
  get mask() {
    const mask = new Uint8Array(this.length);
    for (const item of this.source.selected.indices) mask[item] = 1;
    return mask;
  }

  select(items, adding = false) {
    const all = adding ? [...new Set([...this.selected, ...items])] : [...items];
    this.source.selected.indices = all.sort((first, second) => first - second);
  }

  toggle(item) {
    const others = this.selected.filter((other) => other !== item);
    this.select(this.mask[item] ? others : [...others, item]);
  }

  onSelect(listener) {
    this.source.selected.properties.indices.change.connect(() => listener());
  }

  // The rest matters only where places have several rows. See places.js.
  shows() {
    return true;
  }

  onPeriod(listener) {
    this.periodListeners.push(listener);
  }

  // Numbers, a colouring or a list of the rows, as those of these items.
  gather(values) {
    return values;
  }

  gatherColoring(coloring) {
    return coloring;
  }

  having(rows) {
    return rows;
  }

  // Add a column for a new glyph. Announcing it would make every other view index its marks again.
  field(name, values) {
    this.source.data[name] = values;
    return { field: name };
  }
}

// A download keeps the names of a file of scores, and the page shows them as words or labels.
function titleOf({ name, label, role }) {
  if (label) return label;
  if (role === "t2") return "T²";
  return ["rank", "cluster", "change"].includes(role) ? name.replace(/_(rank|cluster|percentile|quantile|top_chance|change)(_low|_high|_cluster)?$/, (end) => end.replaceAll("_", " ")) : name;
}

// A column holds either `values` or `texts`.
const cellOf = (column, row) => (column.values ? written(column.values[row]) : column.texts[row]);
const MOST_FACTS = 10;

function load(json) {
  const data = unpack(json);
  for (const column of data.columns.filter(({ codes }) => codes)) {
    column.texts = Array.from(column.codes, (code) => column.texts[code] ?? "");
  }
  const inRole = (...roles) => data.columns.filter(({ role }) => roles.includes(role));
  const [labels] = inRole("label");
  const count = labels.texts.length;
  const { names, values, means, deviations, weights } = data.variables;
  const variables = names.map((name, j) => ({
    name, label: data.variables.labels[j], values: values.subarray(j * count, (j + 1) * count), mean: means[j], deviation: deviations[j],
  }));

  // Of many variables, a tooltip has room for those in which the row is furthest from the mean.
  function telling(row) {
    if (data.spectra) return [];
    if (variables.length <= MOST_FACTS) return variables;
    const distance = ({ values, mean, deviation }) => Math.abs(values[row] - mean) / deviation || 0;
    return [...variables].sort((first, second) => distance(second) - distance(first)).slice(0, MOST_FACTS);
  }

  // As in the report's sentences, a bare number gets a word before it.
  const nameOf = (row) => (Number.isNaN(Number(labels.texts[row])) ? "" : `${labels.label} `) + labels.texts[row];

  function describe(row) {
    const shown = [...inRole("group", "class"), ...inRole("score").slice(0, 3), ...inRole("index"), ...inRole("rank").slice(0, 1), ...inRole("change"), ...telling(row)];
    return { name: nameOf(row), facts: shown.map((column) => [titleOf(column), cellOf(column, row)]) };
  }

  // `groups` is the colouring in use. A view that shows it has a `recolor`.
  return { ...data, groups: data.colorings[0] ?? null, inRole, nameOf, variables, weights, labels: labels.texts, describe };
}
