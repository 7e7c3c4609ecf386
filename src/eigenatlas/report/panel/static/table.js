// The table of rows. It turns pages, because a scrolling table would catch the wheel.

const PAGE_ROWS = 10;
const collate = new Intl.Collator("en", { numeric: true }).compare;
const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// Every row in the order of a column, with its gaps last in either direction.
function sortedBy({ values, texts }, direction) {
  const isGap = (row) => (values ? Number.isNaN(values[row]) : texts[row] === "");
  const compare = values ? (a, b) => values[a] - values[b] : (a, b) => collate(texts[a], texts[b]);
  return range((values ?? texts).length).sort((a, b) => isGap(a) - isGap(b) || direction * compare(a, b));
}

// One number of decimals for a column, so that its digits line up.
function writerOf({ values, texts, role }) {
  if (role === "odd") return (row) => ({ True: "yes", False: "no" })[texts[row]] ?? "";
  if (!values) return (row) => texts[row];
  const largest = Math.max(...extent([values], 1e-9).map(Math.abs));
  if (largest < 1e-3 || largest >= 1e12) return (row) => written(values[row]);
  const integers = values.every((value) => Number.isInteger(value) || Number.isNaN(value));
  const decimals = integers ? 0 : Math.max(0, 3 - Math.floor(Math.log10(largest)));
  const { format } = new Intl.NumberFormat("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  // A small value beside large ones keeps its own digits.
  return (row) => {
    const value = values[row];
    return value === 0 || Math.abs(value) >= 10 ** -decimals ? format(value).replace("-", "−") : written(value, 1);
  };
}

function rowTable({ rows, columns: results, variables, spectra, nouns, nameOf }) {
  const columns = spectra ? results : [...results, ...variables];
  const writers = columns.map(writerOf);
  let [sorted, matching, listed, page, haystack, clicking] = [range(rows.length)];

  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: `Search the ${nouns[1]}`, oninput: filter });
  const selectMatches = button("Select these", (event) => rows.select(matching, event.shiftKey));
  const selectedFirst = element("input", { type: "checkbox", checked: true, onchange: arrange });
  const position = span("ea-muted");
  const [previous, next] = [["Previous", -1], ["Next", 1]].map(([text, step]) => button(text, () => turnTo(page + step)));
  const heads = columns.map((column) => {
    const head = element("th", { scope: "col", className: column.texts ? "ea-text" : "", title: titleOf(column) });
    head.append(button(span("ea-name", titleOf(column)), () => sort(column, head)));
    return head;
  });
  const body = element("tbody");
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body);
  const [node, header] = card("table", "Table", "table", div("ea-rows", table), div("ea-pager", position, previous, next));
  header.append(element("label", {}, selectedFirst, "Selected first"), selectMatches, search);

  function sort(column, head) {
    const rising = head.ariaSort !== "ascending";
    for (const each of heads) each.removeAttribute("aria-sort");
    head.ariaSort = rising ? "ascending" : "descending";
    sorted = sortedBy(column, rising ? 1 : -1);
    filter();
  }

  function filter() {
    const wanted = searchable(search.value.trim());
    const texts = columns.filter(({ role, texts }) => texts && (role === "group" || role === "cluster")).map(({ texts }) => texts);
    if (wanted) haystack ??= range(rows.length).map((row) => searchable([nameOf(row), ...texts.map((each) => each[row])].join("\n")));
    matching = sorted.filter((row) => rows.shows(row) && (!wanted || haystack[row].includes(wanted)));
    selectMatches.hidden = !wanted || !matching.length;
    arrange();
  }

  function arrange() {
    const { mask } = rows;
    listed = selectedFirst.checked ? [1, 0].flatMap((flag) => matching.filter((row) => mask[row] === flag)) : matching;
    turnTo(0);
  }

  // A choice made in the table must not move the rows under the pointer.
  function choose(row, toggling) {
    clicking = true;
    if (toggling) rows.toggle(row);
    else rows.select([row]);
    clicking = false;
  }

  function line(row) {
    const cells = columns.map(({ texts }, j) => {
      const text = writers[j](row);
      return texts ? element("td", { className: "ea-text", title: text }, text) : element("td", {}, text);
    });
    const box = element("input", { type: "checkbox", ariaLabel: `Select ${rows.labels[row]}` });
    cells[0].prepend(box);
    const onclick = (event) => choose(row, event.target === box || event.shiftKey);
    return element("tr", { onclick }, ...cells);
  }

  function highlight() {
    const { mask } = rows;
    [...body.rows].forEach((tableRow, i) => {
      const selected = mask[listed[page * PAGE_ROWS + i]] === 1;
      tableRow.classList.toggle("ea-selected", selected);
      tableRow.querySelector("input").checked = selected;
    });
  }

  function turnTo(number) {
    page = number;
    const [first, last] = [page * PAGE_ROWS, Math.min((page + 1) * PAGE_ROWS, listed.length)];
    body.replaceChildren(...listed.slice(first, last).map(line));
    position.textContent = listed.length ? `${whole(first + 1)}–${whole(last)} of ${whole(listed.length)}` : "Nothing matches";
    [previous.disabled, next.disabled] = [first === 0, last === listed.length];
    highlight();
  }

  rows.onSelect(() => (clicking || !selectedFirst.checked ? highlight() : arrange()));
  rows.onPeriod(filter);
  filter();
  return node;
}
