// Unpacks the table's data, which page_data.py wrote.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

const sides = data.sides.map((side, index) => ({ ...side, index }));
// A column without a `name` has no device: it is gone, or the log does not show it.
const columns = data.columns.map((column, index) => ({ ...column, index, side: sides[column.side] }));
// `value` and `compared` are ids. `compared` is equal for values within the tolerance, 0 if unknown and -1 if failed.
const rows = data.rows.map(row => ({
  ...row,
  cells: row.cells.map(([text, style, note, value, compared, least, most]) => ({ text, style, note, value, compared, least, most })),
}));

function cellAt(row, column) {
  row.byColumn ??= row.runs.flatMap((index, at) => (at % 2 ? [] : Array(row.runs[at + 1]).fill(row.cells[index])));
  return row.byColumn[column.index];
}

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
