// Draws the table.
// Long names break after an underscore, and 1024x1024x64 after an x: not within a word or a number.
const breakable = text => text.split(/(?<=[_/:,]|[1-9]\d*x)/).flatMap((part, at) => (at ? [make("wbr"), part] : [part]));

function heading(column, className) {
  const { label, role, members } = column.side;
  const tag = data.isCollection ? "" : role === "alike" && members.length === 1 ? "reference" : role;
  const log = make("span", { className: "log" }, ...breakable(label));
  const device = make("span", { className: "device" }, nameOf(column));
  return make("th", { scope: "col", className, title: [label, device.textContent, column.driver].join("\n").trim() },
    ...(tag ? [make("span", { className: `tag ${tag}` }, tag)] : []),
    ...(data.isCollection ? [device, log] : [log, device]),
    make("span", { className: "driver faint" }, column.driver));
}

function rowHeading(row) {
  const title = row.item && row.title ? make("small", {}, row.title) : row.title;
  return make("th", { scope: "row", title: row.name }, title, ...breakable(row.item));
}

function tableOf(shownRows, layout, target) {
  const shown = layout.columns;
  const edges = shown.map((column, at) => (at && layout.blockOf(column) !== layout.blockOf(shown[at - 1]) ? "edge" : ""));
  const table = make("table", {}, make("thead", {}, make("tr", {},
    make("th", { scope: "col" }, "Property"), ...shown.map((column, at) => heading(column, edges[at])))));
  table.style.setProperty("--columns", shown.length);
  let body, section;
  for (const row of shownRows) {
    if (row.section !== section) {
      section = row.section;
      body = table.appendChild(make("tbody", {}, make("tr", { className: "section" },
        make("th", { scope: "rowgroup" }, section), make("td", { colSpan: shown.length }))));
    }
    const cells = marksOf(row, layout).map(([mark, reason], at) => {
      const { text, style, note } = cellAt(row, shown[at]), title = reason || note;
      const parts = text.length > 8 ? breakable(text) : [text];
      // A long text in a column that is scrolled out of sight would leave a tall, empty row.
      const content = shown.length > 2 && text.length > 30 ? [make("span", { className: "long" }, ...parts)] : parts;
      return make("td", { className: `${style} ${mark} ${edges[at]}`.trim(), ...(title && { title }) }, ...content);
    });
    body.append(make("tr", { className: row.id === target ? "row target" : "row" }, rowHeading(row), ...cells));
  }
  return table;
}

// Scrolls a row to just beneath the headings, and a column into sight.
function reveal(row, column) {
  const scroll = byId("scroll"), box = scroll.getBoundingClientRect(), corner = scroll.querySelector("th").getBoundingClientRect();
  if (row) scroll.scrollTop += row.getBoundingClientRect().top - box.top - corner.height - 1;
  const edges = column?.getBoundingClientRect();
  if (edges?.right > box.right) scroll.scrollLeft += edges.right - box.right + 20;
}
