// Tables in which places have several rows: the period that is on show, and the places that a map draws.

// The rows of each of the groups that `codes` number.
function membersOf(codes) {
  const members = [];
  codes.forEach((code, row) => (members[code] ??= []).push(row));
  return members;
}

// One period is on show at a time. A selection holds all the rows of its places, so it outlasts a gap in a record.
class PeriodRows extends Items {
  constructor(name, labels, describe, { names, ofRow, followed }) {
    super(name, labels, describe);
    Object.assign(this, { ofRow, followed, members: membersOf(followed), period: names.length - 1 });
    this.usuallyShown = this.length / names.length;
  }

  shows(row) {
    return this.ofRow[row] === this.period;
  }

  // Rows of other periods are neither selected nor among the rest.
  get mask() {
    return super.mask.map((flag, row) => (this.shows(row) ? flag : 2));
  }

  // The rows of each selected place, from its first period to its last.
  get records() {
    const places = new Set(this.selected.map((row) => this.followed[row]));
    return [...places].map((place) => this.members[place].toSorted((a, b) => this.ofRow[a] - this.ofRow[b]));
  }

  select(rows, adding) {
    const places = new Set(Array.from(rows, (row) => this.followed[row]));
    super.select([...places].flatMap((place) => this.members[place]), adding);
  }

  toggle(row) {
    const others = this.selected.filter((other) => this.followed[other] !== this.followed[row]);
    this.select(this.mask[row] === 1 ? others : [...others, row]);
  }

  turnTo(period) {
    this.period = period;
    for (const listener of this.periodListeners) listener();
  }
}

// Each place once, with the mean of its rows on show. Its selection is that of its rows.
class Places extends Items {
  constructor(rows, ofRow) {
    const members = membersOf(ofRow);
    const describe = (place) => {
      const shown = this.shown(place);
      const { name, facts } = rows.describe(shown[0] ?? members[place][0]);
      return { name, facts: shown.length === 1 ? facts : [["Rows here", whole(shown.length)]] };
    };
    super("places", members.map(([first]) => rows.labels[first]), describe);
    Object.assign(this, { rows, members, periodListeners: rows.periodListeners });
    rows.onSelect(() => super.select(new Set(rows.selected.map((row) => ofRow[row]))));
  }

  shown(place) {
    return this.members[place].filter((row) => this.rows.shows(row));
  }

  select(places, adding) {
    this.rows.select(Array.from(places).flatMap((place) => this.members[place]), adding);
  }

  gather(values) {
    return Float64Array.from(this.members, (_, place) => {
      const known = this.shown(place).map((row) => values[row]).filter(Number.isFinite);
      return known.reduce((sum, value) => sum + value, 0) / known.length;
    });
  }

  // A place takes the class that most of its rows have.
  gatherColoring(coloring, inks) {
    if (!coloring.codes) return { ...coloring, values: this.gather(coloring.values) };
    const absent = { name: "No value", color: inks.missing, marker: "o", hatch: null };
    const looks = coloring.looks.at(-1).name === absent.name ? coloring.looks : [...coloring.looks, absent];
    const codes = Uint8Array.from(this.members, (_, place) => {
      const counts = looks.map(() => 0);
      for (const row of this.shown(place)) counts[coloring.codes[row]]++;
      return counts.lastIndexOf(Math.max(...counts));
    });
    return { ...coloring, codes, looks };
  }

  having(rows) {
    const wanted = new Set(rows);
    return range(this.length).filter((place) => this.shown(place).some((row) => wanted.has(row)));
  }
}

function periodSlider({ rows, periods: { names, title } }) {
  const shown = element("output", {}, names.at(-1));
  const slider = element("input", { type: "range", min: 0, max: names.length - 1, value: names.length - 1 });
  slider.ariaValueText = names.at(-1);
  slider.oninput = () => {
    slider.ariaValueText = shown.textContent = names[slider.valueAsNumber];
    rows.turnTo(slider.valueAsNumber);
  };
  return element("label", { className: "ea-period" }, span("", title), slider, shown);
}

// More paths than this would only hide the points.
const MOST_TRAILS = 40;

// The path of each selected place through all periods. `follow` takes the rows' coordinates.
function trailsOf({ rows, inks }) {
  const lines = fixed(models.MultiLine, { xs: [], ys: [] }, { line_color: inks.ink, line_alpha: 0.6, line_width: 1 });
  let sides = [[], []];
  const draw = () => {
    const records = rows.records.length <= MOST_TRAILS ? rows.records : [];
    const [xs, ys] = sides.map((side) => records.map((own) => own.map((row) => side[row]).filter(Number.isFinite)));
    lines.data_source.data = { xs, ys };
  };
  rows.onSelect(draw);
  lines.name = "trails";
  return { lines, follow: (...both) => { sides = both; draw(); } };
}
