// Draws the table. The address holds the view, so that it can be shared and Back restores it.
const COLUMNS_A_PAGE = 24, COLUMNS_ON_PAPER = 6;
const [panel, filter, jump, differences, count, pages, earlier, later, scroll, paper] =
  "table filter jump differences count pages earlier later scroll paper".split(" ").map(id => document.getElementById(id));
const folds = [...document.querySelectorAll("details")];
let drawn = { rows: [], columns: [] }, isTyping = false;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Long names break after an underscore, and 1024x1024x64 after an x: not within a word or a number.
const breakable = text => text.split(/(?<=[_/:]|[1-9]\d*x)/).flatMap((part, at) => (at ? [make("wbr"), part] : [part]));

function heading(column, className) {
  const { label, role, members } = column.side;
  const tag = role === "alike" && members.length === 1 ? "reference" : role;
  return make("th", { scope: "col", className, title: [label, column.device, column.driver].join("\n").trim() },
    ...(tag ? [make("span", { className: `tag ${tag}` }, tag)] : []),
    make("strong", {}, ...breakable(label)),
    make("small", {}, column.device),
    make("small", { className: "faint" }, column.driver));
}

function rowHeading(row) {
  const parts = !row.item ? [row.title]
    : row.title === "extension" ? breakable(row.item)
    : [make("small", {}, row.title), ...breakable(row.item)];
  return make("th", { scope: "row", title: row.name }, ...parts);
}

function table(shownRows, shown, target) {
  const edges = shown.map((column, at) => (at && column.position !== shown[at - 1].position ? "position" : ""));
  const element = make("table", {}, make("thead", {}, make("tr", {},
    make("th", { scope: "col" }, "Property"), ...shown.map((column, at) => heading(column, edges[at])))));
  element.style.setProperty("--columns", shown.length);
  let body, section;
  for (const row of shownRows) {
    if (row.section !== section) {
      section = row.section;
      body = element.appendChild(make("tbody", {}, make("tr", { className: "section" },
        make("th", { scope: "rowgroup" }, section), make("td", { colSpan: shown.length }))));
    }
    const marks = marksOf(row, shown);
    const cells = shown.map((column, at) => {
      const { text, style, note } = cellsOf(row)[column.index];
      const parts = text.length > 8 ? breakable(text) : [text];
      return make("td", { className: `${style} ${marks[at]} ${edges[at]}`.trim(), ...(note && { title: note }) }, ...parts);
    });
    body.append(make("tr", { className: row.id === target ? "row target" : "row" }, rowHeading(row), ...cells));
  }
  return element;
}

const view = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function address(changes) {
  const next = Object.entries({ ...view(), row: "", log: "", page: "", ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(next)}`;
}

function draw() {
  const { q = "", show, row: target, log, page: asked } = view();
  const found = select(q);
  if (filter.value !== q) filter.value = q;
  differences.checked = show ? show === "differences" : data.differencesOnly;
  const place = Math.max(found.columns.findIndex(column => column.side.label === log), 0);
  const last = Math.ceil(found.columns.length / COLUMNS_A_PAGE);
  const page = Math.max(Math.min(Number.parseInt(asked) || Math.floor(place / COLUMNS_A_PAGE) + 1, last), 1);
  const first = (page - 1) * COLUMNS_A_PAGE;
  const own = found.columns.slice(first, first + COLUMNS_A_PAGE);
  const shown = [...baselineOf(own[0], found.columns), ...own], odd = new Set(differing(found.rows, shown));
  // Someone who asks for rows by name wants them, even if none differs.
  const isBrief = differences.checked && (odd.size > 0 || !found.namesRows);
  drawn = {
    rows: shown.length ? found.rows.filter(row => !isBrief || odd.has(row) || row.id === target) : [],
    columns: shown,
  };
  scroll.hidden = !drawn.rows.length;
  scroll.replaceChildren(table(drawn.rows, drawn.columns, target));
  const sections = [...new Set(drawn.rows.map(row => row.section))];
  jump.replaceChildren(new Option("Jump to\u2026", ""), ...sections.map(section => new Option(section)));
  pages.hidden = last < 2;
  for (const [link, to] of [[earlier, page - 1], [later, page + 1]]) {
    if (to >= 1 && to <= last) link.href = address({ page: to }); else link.removeAttribute("href");
  }
  const which = last > 1 ? `, columns ${first + 1}\u2013${first + own.length} of ${found.columns.length}`
    : found.columns.length < columns.length ? `, ${found.columns.length} of ${columns.length} columns` : "";
  const equal = found.namesRows && found.columns.length ? found.rows.length - drawn.rows.length : 0;
  count.replaceChildren(
    [`${drawn.rows.length} of ${rows.length} rows${which}`, ...found.lost.map(side => `${side.label} gave no log: ${side.lost}`)].join("; "),
    ...(equal ? ["; ", make("a", { href: address({ show: "all" }) }, `${equal} more match and do not differ`)] : []));
}

function reveal(row, column) {
  const box = scroll.getBoundingClientRect(), corner = scroll.querySelector("th").getBoundingClientRect();
  if (row) scroll.scrollTop += row.getBoundingClientRect().top - box.top - corner.height - 1;
  const edges = column?.getBoundingClientRect();
  if (edges?.right > box.right) scroll.scrollLeft += edges.right - box.right + 20;
}

// What the address does not hold is kept with the entry of the history that is being left.
function remember() {
  history.replaceState({ inner: [scroll.scrollLeft, scroll.scrollTop], outer: [scrollX, scrollY], open: folds.map(fold => fold.open) }, "");
}

function arrive() {
  const kept = history.state;
  isTyping = false;
  draw();
  if (kept) {
    folds.forEach((fold, at) => { fold.open = kept.open[at]; });
    scroll.scrollTo(...kept.inner);
    window.scrollTo(...kept.outer);
  } else if (location.href.includes("#")) {
    panel.scrollIntoView();
    scroll.scrollTo(0, 0);
    const at = drawn.columns.findIndex(column => column.side.label === view().log);
    reveal(scroll.querySelector(".target"), at >= 0 ? scroll.querySelectorAll("thead th")[at + 1] : null);
  }
}

// The address is given whole: in a notebook's frame, a bare "#..." would mean the notebook's own.
function go(hash, how = "pushState") {
  history[how](null, "", location.href.split("#")[0] + hash);
}

// A run of keystrokes is one entry of the history.
function change(changes, isTyped) {
  const goesOn = isTyped && isTyping;
  if (!goesOn) remember();
  go(address(changes), goesOn ? "replaceState" : "pushState");
  isTyping = isTyped;
  draw();
}

let foldsOnScreen = null;
function setPrinting(isPrinting) {
  if (isPrinting === Boolean(foldsOnScreen)) return;
  const before = foldsOnScreen;
  foldsOnScreen = isPrinting ? folds.map(fold => fold.open) : null;
  folds.forEach((fold, at) => { fold.open = isPrinting || before[at]; });
  paper.replaceChildren();
  for (const rest = isPrinting ? [...drawn.columns] : []; rest.length;) {
    const lead = baselineOf(rest[0], drawn.columns);
    paper.append(table(drawn.rows, [...lead, ...rest.splice(0, COLUMNS_ON_PAPER - lead.length)]));
  }
}

filter.addEventListener("input", () => change({ q: filter.value }, true));
differences.addEventListener("change", () => change({ show: differences.checked ? "differences" : "all", page: view().page }, false));
jump.addEventListener("change", () => {
  reveal([...scroll.querySelectorAll(".section")].find(row => row.textContent === jump.value));
  jump.value = "";
});
// A phone has no pointer to rest on a cell.
scroll.addEventListener("click", event => event.target.closest("td[title]")?.classList.toggle("explained"));
document.addEventListener("click", event => {
  const hash = event.target.closest("a[href]")?.getAttribute("href");
  if (hash) remember();
  if (!hash?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(hash);
  arrive();
});
addEventListener("popstate", arrive);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", event => setPrinting(event.matches));
arrive();
