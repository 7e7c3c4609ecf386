// The selected rows as a CSV file, by the rules of io/spreadsheets_out.py.

const FORMULA = /^\s*[=+\-@]/;
const HARMLESS = /^\s*[+-][\d.,\s-]*([eE][+-]?\d+)?%?$/;

function quoted(text) {
  const inert = FORMULA.test(text) && !HARMLESS.test(text) ? `'${text}` : text;
  return text ? `"${inert.replaceAll('"', '""')}"` : "";
}

function exactly(values, row) {
  if (Number.isNaN(values[row])) return "";
  return String(values instanceof Float32Array ? Number(values[row].toPrecision(7)) : values[row]);
}

function download({ rows, columns, variables }) {
  const all = [...columns, ...variables];
  const line = (row) => all.map(({ values, texts }) => (values ? exactly(values, row) : quoted(texts[row]))).join();
  saveCsv([all.map(({ name }) => quoted(name)).join(), ...rows.selected.map(line)]);
}

function saveCsv(lines) {
  const text = `${lines.join("\n")}\n`;
  // Without the mark, Excel reads the file in the machine's own code page.
  const mark = /[^\0-\x7f]/.test(text) ? "\ufeff" : "";
  const href = URL.createObjectURL(new Blob([mark, text], { type: "text/csv" }));
  element("a", { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
