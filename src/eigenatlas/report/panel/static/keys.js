// Legends. A colouring has either `codes` into its `looks`, or `values` on a `palette` from `low` to `high`.

const HIDDEN_IF_EMPTY = ["Isolated", "Undefined", "No value"];

// A click on an entry selects its rows.
function keyEntry(name, color, look, members, items) {
  const swatch = span("ea-swatch");
  swatch.style.backgroundColor = color;
  swatch.dataset.look = look;
  const entry = button(swatch, (event) => items.select(members, event.shiftKey));
  entry.append(span("ea-name", name), span("ea-muted", `(${whole(members.length)})`));
  entry.title = `Select ${name}`;
  return entry;
}

function classKey({ codes, looks }, items, hatched) {
  const members = looks.map(() => []);
  codes.forEach((code, item) => items.shows(item) && members[code].push(item));
  return looks.flatMap(({ name, color, marker, hatch }, code) => {
    if (!members[code].length && HIDDEN_IF_EMPTY.includes(name)) return [];
    return [keyEntry(name, color, hatched ? hatch?.[0] ?? "" : marker, members[code], items)];
  });
}

function scaleKey({ values, palette, ticks }, inks) {
  const bar = div("ea-scale");
  bar.style.backgroundImage = `linear-gradient(to right, ${palette.join()})`;
  for (const [share, text] of ticks) {
    bar.append(span("", text));
    bar.lastChild.style.left = `${100 * share}%`;
  }
  const gaps = values.filter(Number.isNaN).length;
  if (!gaps) return [bar];
  const swatch = span("ea-swatch");
  swatch.style.backgroundColor = inks.missing;
  return [bar, span("ea-entry", swatch, "No value", span("ea-muted", `(${whole(gaps)})`))];
}
