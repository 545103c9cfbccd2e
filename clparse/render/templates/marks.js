// Says which cells differ among the columns on screen, by the rules of matrix/marks.py.
const NO_MARK = ["", ""], DIFFERS = ["differs", ""];

// A layout is some columns in blocks. A cell is compared only within its block.
const byPosition = shown => ({ columns: shown, blockOf: column => column.position });
const inOneBlock = shown => ({ columns: shown, blockOf: () => 0 });

// The tolerance is for one model's wobble, and not for two models.
function differ(row, first, second) {
  const [one, other] = [cellAt(row, first), cellAt(row, second)];
  if (one.compared !== other.compared) return true;
  if (one.value === other.value) return false;
  if (!row.tolerance || (first.model && second.model && first.model !== second.model)) return true;
  const [lower, higher] = one.least < other.least ? [one, other] : [other, one];
  return (higher.least - lower.most) * 100 >= higher.least * row.tolerance;
}

// Only one device's earlier and later values can be a loss or a gain.
function direction(row, earlier, later) {
  if (!data.isSequence || earlier.position !== later.position) return DIFFERS;
  return row.marksByColumns?.[`${earlier.index} ${later.index}`]
    ?? row.marksByValues?.[`${cellAt(row, earlier).compared} ${cellAt(row, later).compared}`]
    ?? DIFFERS;
}

// Returns [kind, note] for each column. A failed query is marked where another column has an answer.
function marksOf(row, { columns: shown, blockOf }) {
  const baselines = new Map();
  const marks = shown.map(column => {
    if (cellAt(row, column).compared <= 0) return NO_MARK;
    const baseline = baselines.get(blockOf(column));
    if (!baseline || data.isSequence) baselines.set(blockOf(column), column);
    return baseline && differ(row, baseline, column) ? direction(row, baseline, column) : NO_MARK;
  });
  return shown.map((column, at) => (cellAt(row, column).compared < 0 && baselines.has(blockOf(column)) ? DIFFERS : marks[at]));
}

// Whether a row has a mark of this kind or, without a kind, any.
const isMarked = (row, layout, kind) => marksOf(row, layout).some(([own]) => (kind ? own === kind : own));

// Whether a row shows different values in one block, marked or not.
function varies(row, { columns: shown, blockOf }) {
  const firsts = new Map();
  return shown.some(column => {
    const { value } = cellAt(row, column);
    if (value > 0 && !firsts.has(blockOf(column))) firsts.set(blockOf(column), value);
    return value > 0 && value !== firsts.get(blockOf(column));
  });
}

// Returns some of a layout's columns, after the one that the first of them is compared with.
function partOf(layout, start, end) {
  const own = layout.columns.slice(start, end);
  const before = layout.columns.slice(0, start).filter(column => column.name && layout.blockOf(column) === layout.blockOf(own[0]));
  return { ...layout, columns: [...(data.isSequence ? before.slice(-1) : before.slice(0, 1)), ...own] };
}
