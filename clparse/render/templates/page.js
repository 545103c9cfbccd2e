// Keeps the page in step with its address, which holds the view so that it can be shared and Back restores it.
const COLUMNS_A_PAGE = 24, COLUMNS_ON_PAPER = 6;
const [filter, kindMenu, jump, differences, scroll] = ["filter", "kind", "jump", "differences", "scroll"].map(byId);
const folds = [...document.querySelectorAll("details")];
const startsWithDifferences = data.differencesOnly && rows.some(row => isMarked(row, byPosition(columns)));
let drawn = { rows: [], layout: byPosition([]) }, isTyping = false;

// q: the filter; kind: loss, gain or differs; pick: columns; show: all or differences; page; row and log: a cell to reveal.
const view = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const pickedColumns = () => [...new Set(view().pick?.split("-").map(index => columns[index]))].filter(column => column?.name);

function address(changes) {
  const next = Object.entries({ ...view(), row: "", log: "", page: "", ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(next)}`;
}

function draw() {
  const { q = "", kind: wanted = "" } = view(), picked = pickedColumns(), found = select(q, picked);
  const kind = !kindMenu.hidden && ["loss", "gain", "differs"].includes(wanted) ? wanted : "";
  if (filter.value !== q) filter.value = q;
  kindMenu.value = kind;
  filterEntries(found, kind);
  drawPicked(picked, togglePick);
  drawTable(found, kind, drawPages(found.layout));
}

// Returns the part of the layout that is on screen.
function drawPages(layout) {
  const { log, page: asked } = view(), total = layout.columns.length, last = Math.ceil(total / COLUMNS_A_PAGE);
  const wanted = Math.max(layout.columns.findIndex(column => column.side.label === log), 0);
  const page = Math.max(Math.min(Number.parseInt(asked) || Math.floor(wanted / COLUMNS_A_PAGE) + 1, last), 1);
  const start = (page - 1) * COLUMNS_A_PAGE, end = Math.min(start + COLUMNS_A_PAGE, total);
  byId("pages").hidden = last < 2;
  for (const [link, to] of [[byId("earlier"), page - 1], [byId("later"), page + 1]]) {
    if (to >= 1 && to <= last) link.href = address({ page: to }); else link.removeAttribute("href");
  }
  // Some columns may be scrolled out of sight, so their number is always said.
  const onePage = total < columns.length ? `${total} of ${columns.length} columns` : counted(total, "column");
  const caption = `, ${last > 1 ? `columns ${start + 1}\u2013${end} of ${total}` : onePage}`;
  return { ...partOf(layout, start, end), caption };
}

function drawTable(found, kind, layout) {
  const { show, row: target } = view(), canDiffer = layout.columns.length > 1;
  differences.disabled = !canDiffer || Boolean(kind);
  differences.checked = Boolean(kind) || (canDiffer && (show ? show === "differences" : startsWithDifferences));
  const hasValue = row => layout.columns.some(column => cellAt(row, column).value || cellAt(row, column).compared < 0);
  const matching = found.rows.filter(row => (found.rowTerms.length ? layout.columns.length : hasValue(row)));
  const isShown = row => !differences.checked || isMarked(row, layout, kind) || row.id === target;
  drawn = { rows: matching.filter(isShown), layout };
  scroll.hidden = byId("legend").hidden = !drawn.rows.length;
  scroll.replaceChildren(tableOf(drawn.rows, layout, target));
  byId("blocks").hidden = new Set(layout.columns.map(layout.blockOf)).size < 2;
  const sections = [...new Set(drawn.rows.map(row => row.section))];
  jump.replaceChildren(new Option("Jump to\u2026", ""), ...sections.map(section => new Option(section)));
  byId("count").textContent = `${drawn.rows.length} of ${counted(matching.length, "row")}${layout.caption}`;
  const remarks = remarksOn(found, kind, layout, matching.filter(row => !isShown(row)));
  byId("remarks").replaceChildren(...remarks.map(remark => make("p", {}, remark)));
}

// Says what the table leaves out, or why it is empty.
function remarksOn(found, kind, layout, leftOut) {
  const remarks = found.nodes.filter(side => side.lost).map(side => `${side.label} gave no log: ${side.lost}`);
  if (found.alike.length) remarks.push(`${new Intl.ListFormat("en").format(found.alike)} are alike, so they share a column.`);
  const showAll = text => make("a", { href: address({ show: "all", kind: "", page: view().page }) }, text);
  const near = kind ? [] : leftOut.filter(row => varies(row, layout));
  if (!layout.columns.length) return remarks.length ? remarks : ["There is no device to show."];
  if (!found.rows.length) return [...remarks, "No property, value, node or device matches the filter."];
  if (!drawn.rows.length) {
    const which = found.rowTerms.length ? ` that matches \u201c${found.rowTerms.map(term => term.typed).join(" ")}\u201d` : "";
    remarks.push(`No row${which} ${kind ? `has ${kindMenu.selectedOptions[0].text.toLowerCase()}` : "differs among these columns"}.`);
  }
  if (leftOut.length && (found.rowTerms.length || !drawn.rows.length)) {
    remarks.push(showAll(`Show the ${counted(leftOut.length, "other row")}${found.rowTerms.length ? " that the filter finds" : ""}`));
  } else if (near.length) {
    remarks.push(showAll(`${counted(near.length, "more row")} with values that are within the tolerance, or not compared`));
  }
  return remarks;
}

// What the address does not hold is kept with the entry of the history that is being left.
function remember() {
  history.replaceState({ inner: [scroll.scrollLeft, scroll.scrollTop], outer: [scrollX, scrollY], open: folds.map(fold => fold.open) }, "");
}

function arrive() {
  const kept = history.state, { row, log, pick, page } = view();
  isTyping = false;
  draw();
  if (kept) {
    folds.forEach((fold, at) => { fold.open = kept.open[at]; });
    scroll.scrollTo(...kept.inner);
    window.scrollTo(...kept.outer);
  } else if (location.href.includes("#")) {
    if (row || pick || page) byId("table").scrollIntoView();
    scroll.scrollTo(0, 0);
    const at = drawn.layout.columns.findIndex(column => column.side.label === log);
    reveal(scroll.querySelector(".target"), at >= 0 ? scroll.querySelectorAll("thead th")[at + 1] : null);
  }
}

// The address is given whole: in a notebook's frame, a bare "#..." would mean the notebook's own.
function go(hash, how = "pushState") {
  history[how](null, "", location.href.split("#")[0] + hash);
}

// A run of keystrokes is one entry of the history.
function change(changes, isTyped = false) {
  const goesOn = isTyped && isTyping;
  if (!goesOn) remember();
  go(address(changes), goesOn ? "replaceState" : "pushState");
  isTyping = isTyped;
  draw();
}

function togglePick(column) {
  const picked = pickedColumns(), next = picked.includes(column) ? picked.filter(other => other !== column) : [...picked, column];
  change({ pick: next.map(each => each.index).join("-") });
}

function showPicker(isOpen) {
  if (isOpen && !choices.length) fillPicker(togglePick);
  drawPicked(pickedColumns(), togglePick);
  byId("picker").hidden = !isOpen;
  byId("pick").ariaExpanded = isOpen;
  byId(isOpen ? "search" : "pick").focus();
}

let foldsOnScreen = null;
function setPrinting(isPrinting) {
  if (isPrinting === Boolean(foldsOnScreen)) return;
  const before = foldsOnScreen, paper = byId("paper");
  foldsOnScreen = isPrinting ? folds.map(fold => fold.open) : null;
  folds.forEach((fold, at) => { fold.open = isPrinting || before[at]; });
  paper.replaceChildren();
  // Every table but the first starts with the column that the rest are compared with.
  for (let start = 0, end = COLUMNS_ON_PAPER; isPrinting && start < drawn.layout.columns.length; start = end, end += COLUMNS_ON_PAPER - 1) {
    paper.append(tableOf(drawn.rows, partOf(drawn.layout, start, end)));
  }
}

filter.addEventListener("input", () => change({ q: filter.value }, true));
kindMenu.addEventListener("change", () => change({ kind: kindMenu.value }));
differences.addEventListener("change", () => change({ show: differences.checked ? "differences" : "all", page: view().page }));
byId("pick").addEventListener("click", () => showPicker(byId("picker").hidden));
byId("done").addEventListener("click", () => showPicker(false));
byId("picker").addEventListener("keydown", event => event.key === "Escape" && showPicker(false));
byId("search").addEventListener("input", searchPicker);
byId("unpick").addEventListener("click", () => change({ pick: "" }));
jump.addEventListener("change", () => {
  reveal([...scroll.querySelectorAll(".section")].find(row => row.textContent === jump.value));
  jump.value = "";
});
// A phone has no pointer to rest on a cell.
scroll.addEventListener("click", event => event.target.closest("td[title], td:has(.long)")?.classList.toggle("explained"));
document.addEventListener("click", event => {
  const link = event.target.closest("a[href]"), hash = link?.getAttribute("href");
  if (hash) remember();
  if (!hash?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(hash);
  arrive();
  byId("table").scrollIntoView();
});
addEventListener("popstate", arrive);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").addEventListener("change", event => setPrinting(event.matches));
byId("bar").hidden = !columns.length && entries.length < 2;
arrive();
