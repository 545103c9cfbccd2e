// Filters the findings, events and groups of nodes that stand beside the table.
const rowsById = new Map(rows.map(row => [row.id, row]));
const unfilteredFolds = new Map();
const entries = [...document.querySelectorAll(".entry")].map(element => {
  const { kind, device, side, hosts = "" } = element.dataset;
  const ids = [element, ...element.querySelectorAll("[data-row]")].map(each => each.dataset.row);
  const entry = { element, kind, device, side: sides[side], text: [element.textContent, ...hosts.split(" ")].map(squash).join(" ") };
  entry.rows = ids.map(id => rowsById.get(id)).filter(Boolean);
  // A group's link counts the very rows that it leads to.
  const link = element.querySelector(".row-count");
  if (link) {
    const layout = byPosition(besideBaselines(columns.filter(column => column.side === entry.side)));
    entry.rows = rows.filter(row => isMarked(row, layout));
    link.textContent = `${entry.rows.length} rows differ`;
    link.hidden = entry.rows.length < 5; // the sentence names so few
  }
  return entry;
});

function isAboutColumns({ side, device, rows: own }, { namedColumns, nodes, layout }) {
  if (!namedColumns) return true;
  const named = [...nodes, ...namedColumns.map(column => column.side)].map(each => each.index);
  if (side && data.isSequence && nodes.length > 1) {
    // Of the steps between two logs of a history, those count whose change still shows.
    const isBetween = side.index > Math.min(...named) && side.index <= Math.max(...named);
    return isBetween && (!own.length || own.some(row => isMarked(row, layout)));
  }
  const isOfDevice = !device || nodes.length > 0 || namedColumns.some(column => column.name === device.replace(/ #\d+$/, ""));
  return isOfDevice && (!side || named.includes(side.index));
}

function filterEntries(found, kind) {
  const isFiltered = Boolean(kind || found.namedColumns || found.rowTerms.length);
  for (const entry of entries) {
    const matches = term => entry.text.includes(term.text) || entry.rows.some(term.test);
    entry.element.hidden = !((!kind || entry.kind === kind) && isAboutColumns(entry, found) && found.rowTerms.every(matches));
  }
  for (const group of document.querySelectorAll(".entries")) {
    const all = group.querySelectorAll(".entry").length, shown = group.querySelectorAll(".entry:not([hidden])").length;
    group.hidden = isFiltered && !shown;
    for (const number of group.querySelectorAll(":scope > summary .number")) number.textContent = shown < all ? `${shown} of ${all}` : all;
    // A fold opens to show what was found, and is as it was once the filter is cleared.
    if (isFiltered && !unfilteredFolds.has(group)) {
      unfilteredFolds.set(group, group.open);
      group.open = true;
    } else if (!isFiltered && unfilteredFolds.has(group)) {
      group.open = unfilteredFolds.get(group);
      unfilteredFolds.delete(group);
    }
  }
  const shown = entries.filter(entry => !entry.element.hidden).length;
  byId("matches").textContent = shown < entries.length ? `${shown} of ${counted(entries.length, byId("matches").dataset.noun)}` : "";
}
