"use strict";
// The table's data, and what a filter means in it.
const data = JSON.parse(document.getElementById("data").textContent);
const squash = text => text.toLowerCase().replace(/[-_]/g, "");

const sides = data.sides.map(([label, role, members, lost]) => ({
  label, role, members, lost, names: [label, ...members].map(name => name.toLowerCase()),
}));
const columns = data.columns.map(([side, position, device, driver, hasDevice], index) => ({
  side: sides[side], position, device, driver, hasDevice, index, text: squash(`${device} ${driver}`),
}));
const rows = data.rows.map(([section, title, name, item, words, cells, runs]) => ({
  section, title, name, item, runs,
  id: `${name} ${item}`.trim(),
  // Cells of one level do not differ. An unknown has level 0, and a failed query -1.
  cells: cells.map(([text, style, note, mark, level]) => ({ text, style, note, mark, level })),
  text: squash(`${section} ${title} ${name} ${item} ${words}`),
  topics: squash(words).split(" "),
}));

function cellsOf(row) {
  row.spread ??= row.runs.flatMap((number, at) => (at % 2 ? [] : Array(row.runs[at + 1]).fill(row.cells[number])));
  return row.spread;
}

// A step is marked against the log before. Otherwise the marks are among the columns shown, so any two can be compared.
function marksOf(row, shown) {
  const cells = shown.map(column => cellsOf(row)[column.index]), firsts = new Map();
  if (data.inSteps) return cells.map(cell => cell.mark);
  cells.forEach(({ level }, at) => level > 0 && !firsts.has(shown[at].position) && firsts.set(shown[at].position, level));
  return cells.map(({ level }, at) => (level && level !== (firsts.get(shown[at].position) ?? level) ? "differs" : ""));
}

// The column, if there is one before it, that a column is compared with.
function baselineOf(column, among) {
  const rivals = among.filter(other => other.index < column?.index && other.position === column.position && other.hasDevice);
  return data.inSteps ? rivals.slice(-1) : rivals.slice(0, 1);
}

// A word is the first of these that finds anything: a node, a topic, part of a node's name, a property, a device, a value.
function meaningOf(word) {
  const plain = squash(word), stem = plain.replace(/(?<=...)s$/, "");
  const ofSides = test => {
    const found = sides.filter(side => side.names.some(test));
    const wanted = new Set(found);
    return found.length && { columns: columns.filter(column => wanted.has(column.side)), lost: found.filter(side => side.lost) };
  };
  const ofRows = test => rows.some(test) && { test };
  const inText = row => row.text.includes(stem);
  const devices = columns.filter(column => column.text.includes(plain));
  return ofSides(name => name === word)
    || (rows.some(row => row.topics.some(topic => topic === plain || topic === `${plain}s`)) && { test: inText })
    || ofSides(name => name.startsWith(word) || name.split(/[^a-z0-9]/).includes(word))
    || ofRows(inText)
    || (devices.length && { columns: devices, lost: [], narrows: true })
    || ofSides(name => name.includes(word))
    || { test: row => row.cells.some(cell => squash(cell.text).includes(plain)) };
}

// Nodes add up, and one alone stands beside what it is compared with. Every other word narrows.
function select(query) {
  const whole = query.trim().toLowerCase();
  const words = sides.some(side => side.names.includes(whole)) ? [whole] : whole.split(/[\s,]+/).filter(Boolean);
  const meanings = words.map(meaningOf), named = meanings.filter(each => each.columns && !each.narrows);
  const wanted = new Set(named.length ? named.flatMap(each => each.columns) : columns);
  if (new Set([...wanted].map(column => column.side)).size === 1) {
    for (const baseline of [...wanted].flatMap(column => baselineOf(column, columns))) wanted.add(baseline);
  }
  const narrowed = meanings.filter(each => each.narrows).map(each => new Set(each.columns));
  return {
    columns: columns.filter(column => wanted.has(column) && narrowed.every(set => set.has(column))),
    rows: rows.filter(row => meanings.every(each => !each.test || each.test(row))),
    lost: [...new Set(named.flatMap(each => each.lost))],
    namesRows: meanings.some(each => each.test),
  };
}

// Where nothing differs among the columns shown, the rows in which others do.
function differing(found, shown) {
  const among = some => found.filter(row => marksOf(row, some).some(Boolean));
  const own = among(shown);
  return own.length ? own : among(columns);
}
