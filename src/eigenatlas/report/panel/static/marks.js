// Marks on a shared source, with how they look when they are selected and when others are.

const MARKERS = { o: "circle", "^": "triangle", s: "square", D: "diamond", v: "inverted_triangle" };

// Makes the renderers of one view. Its columns in the source begin with the view's name.
class Painter {
  constructor(name, items, inks) {
    Object.assign(this, { name, items, inks });
  }

  field(name, values) {
    return this.items.field(`${this.name}_${name}`, values);
  }

  paths(name, { xs, ys }) {
    return { xs: this.field(`${name}_xs`, xs), ys: this.field(`${name}_ys`, ys) };
  }

  color(coloring) {
    if (!coloring) return this.inks.point;
    const { codes, looks, values, palette, low, high } = coloring;
    const scale = codes ? { palette: looks.map(({ color }) => color), low: 0, high: looks.length } : { palette, low, high };
    const transform = new models.LinearColorMapper({ ...scale, nan_color: this.inks.missing });
    // The middle of a step is safe from rounding.
    return { ...this.field("color", codes ? Float32Array.from(codes, (code) => code + 0.5) : values), transform };
  }

  // A property that tells classes apart once their colours repeat.
  look(coloring, name, translate, usual) {
    const choices = coloring?.looks?.map((look) => translate(look[name])) ?? [];
    if (choices.every((choice) => choice === usual)) return { value: usual };
    return this.field(name, Array.from(coloring.codes, (code) => choices[code]));
  }

  renderer(Glyph, always, selected, others) {
    return new models.GlyphRenderer({
      data_source: this.items.source,
      glyph: new Glyph(always),
      selection_glyph: new Glyph({ ...always, ...selected }),
      nonselection_glyph: new Glyph({ ...always, ...others }),
      muted_glyph: null,
    });
  }

  dots(xs, ys, coloring) {
    const length = this.items.usuallyShown ?? this.items.length;
    const outline = (color) => (length <= 5000 ? color : null);
    const size = clamp(26 / length ** 0.23, 2.5, 9);
    const fill = this.color(coloring);
    const always = {
      x: this.field("x", xs), y: this.field("y", ys), size,
      marker: this.look(coloring, "marker", (marker) => MARKERS[marker], "circle"),
      fill_color: fill, fill_alpha: coloring ? 0.9 : 0.75,
      line_color: outline(this.inks.border), line_alpha: 0.45, line_width: 0.6,
    };
    const selected = {
      fill_color: coloring ? fill : this.inks.accent, fill_alpha: 1, size: 1.15 * size,
      line_color: coloring ? this.inks.ink : outline(this.inks.ink), line_alpha: 1, line_width: length <= 5000 ? 1.1 : 0.4,
    };
    return this.renderer(models.Scatter, always, selected, { fill_alpha: 0.25, line_alpha: 0.18 });
  }

  crosses({ members, xs, ys }) {
    const [x, y] = [xs, ys].map((all) => Float64Array.from(members, (item) => all[item]));
    const size = clamp(70 / Math.sqrt(this.items.length), 2, 7);
    return fixed(models.Scatter, { x, y }, { marker: { value: "x" }, size, line_color: this.inks.ink, line_width: size / 6 });
  }

  areas(paths, coloring) {
    const width = clamp(12 / Math.sqrt(this.items.length), 0.1, 0.6);
    const always = {
      ...this.paths("ring", paths), fill_color: this.color(coloring),
      hatch_pattern: this.look(coloring, "hatch", (hatch) => hatch?.[0] ?? null, null), hatch_scale: 6, hatch_alpha: 0.5,
      line_color: this.inks.border, line_alpha: 0.6, line_width: width, line_join: "round",
    };
    const selected = { line_color: this.inks.ink, line_alpha: 1, line_width: 2.4 * width };
    return this.renderer(models.Patches, always, selected, { fill_alpha: 0.3, hatch_alpha: 0.15, line_alpha: 0.25 });
  }

  lines(name, paths, coloring, width, alpha = 1) {
    const color = this.color(coloring);
    const always = {
      ...this.paths(name, paths),
      line_color: color, line_width: width, line_alpha: alpha, line_cap: width > 1 ? "round" : "butt",
    };
    const selected = { line_color: coloring ? color : this.inks.accent, line_alpha: 1, line_width: width > 1 ? width + 1 : 1 };
    return this.renderer(models.MultiLine, always, selected, { line_color: this.inks.faint, line_alpha: 1 });
  }

  // Pale colours need a dark edge to show on white.
  edgedLines(name, paths, coloring, width) {
    const line = this.lines(name, paths, coloring, width);
    const edge = { ...this.paths(name, paths), line_color: this.inks.rule, line_width: width + 1, line_cap: "round" };
    return [this.renderer(models.MultiLine, edge, { line_color: this.inks.ink, line_width: width + 3 }, { line_color: null }), line];
  }
}

// Marks that take no part in selections.
function fixed(Glyph, data, style = {}) {
  const fields = Object.fromEntries(Object.keys(data).map((field) => [field, { field }]));
  return new models.GlyphRenderer({
    data_source: new models.ColumnDataSource({ data }), glyph: new Glyph({ ...fields, ...style }),
  });
}

const rule = (dimension, location, line_color, line_dash = []) =>
  new models.Span({ dimension, location, line_color, line_dash, level: "underlay" });
const crosshair = (inks) => [rule("width", 0, inks.rule), rule("height", 0, inks.rule)];
