// The map.

// One path for each row, with NaN between its parts. A point becomes a stroke too short to see as one.
function pathsOf({ xy, offsets, rows }, count) {
  const paths = { xs: range(count).map(() => []), ys: range(count).map(() => []) };
  rows.forEach((row, part) => {
    const [xs, ys] = [paths.xs[row], paths.ys[row]];
    const add = (x, y) => { xs.push(x); ys.push(y); };
    if (xs.length) add(NaN, NaN);
    for (let i = offsets[part]; i < offsets[part + 1]; i++) add(xy[2 * i], xy[2 * i + 1]);
    if (offsets[part + 1] - offsets[part] === 1) add(xs.at(-1) + 1, ys.at(-1));
  });
  return paths;
}

// `onComponent` hears the name of the component that a newly picked layer shows.
function mapView(data, onComponent) {
  const { places: rows, inks, map } = data;
  const view = new View("map", "Map", "large", rows, inks, { equal: true, axes: false });
  const [rings, lines, points] = [map.rings, map.lines, map.points].map((parts) => parts && pathsOf(parts, rows.length));
  const drawn = [rings, lines, points].filter(Boolean);
  const hits = anyHits(
    drawn.length
      ? [points && lineHits(points), lines && lineHits(lines), rings && areaHits(rings, map.x, map.y)].filter(Boolean)
      : [pointHits(map.x, map.y)],
  );

  function marks(coloring) {
    const { painter } = view;
    if (!drawn.length) return [painter.dots(map.x, map.y, coloring)];
    const width = clamp(40 / Math.sqrt(rows.length), 1.2, 3);
    return [
      ...(rings ? [painter.areas(rings, coloring)] : []),
      ...(lines ? painter.edgedLines("line", lines, coloring, width) : []),
      ...(points ? painter.edgedLines("point", points, coloring, 2.5 * width) : []),
    ];
  }

  function draw(place, limits) {
    const layer = map.layers[place];
    const coloring = rows.gatherColoring({ ...layer, values: (data.inRole("score")[layer.score] ?? data.variables[layer.variable] ?? layer).values }, inks);
    const { values, looks, codes } = coloring;
    const name = data.inRole("score")[layer.score]?.name ?? layer.name;
    view.show({
      renderers: marks(coloring), hits, limits,
      key: layer.codes ? classKey(coloring, rows, Boolean(rings)) : scaleKey(coloring, inks),
      crossed: { name: "Unclear", members: layer.unclear && rows.having(layer.unclear), xs: map.x, ys: map.y },
      caption: `${layer.captions?.[data.rows.period] ?? layer.caption ?? ""} ${map.caption}`,
      facts: (row) => [[name, codes ? looks[codes[row]].name : written(values[row])]],
    });
    onComponent(layer.component);
  }

  const select = picker("What the map shows", map.layers, data.plane[0], draw);
  view.header.append(select);
  rows.onPeriod(() => draw(select.selectedIndex));
  const reach = (centres, side) => extent([centres, ...drawn.flatMap((paths) => paths[side])], rings ? 0.01 : 0.03);
  draw(data.plane[0], [reach(map.x, "xs"), reach(map.y, "ys")]);
  return view;
}
