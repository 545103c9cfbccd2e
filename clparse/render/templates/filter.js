"use strict";
// The table's data, and what a filter means in it.
const data = JSON.parse(document.getElementById("data").textContent);
const squash = text => text.toLowerCase().replace(/[-_]/g, "");

const sides = data.sides.map(([label, role, members, lost]) => ({
  label, role, members, lost, names: [label, ...members].map(name => name.toLowerCase()),
}));
const columns = data.columns.map(([side, seat, device, driver, hasDevice], index) => ({
  side: sides[side], seat, device, driver, hasDevice, index, text: squash(`${device} ${driver}`),
}));
const rows = data.rows.map(([section, title, name, item, words, differs, cells, runs]) => ({
  section, title, name, item, differs, runs,
  id: `${name} ${item}`.trim(),
  cells: cells.map(([text, style, note]) => ({ text, style, note, marked: /differs|loss|gain/.test(style) })),
  text: squash(`${section} ${title} ${name} ${item} ${words}`),
  topics: squash(words).split(" "),
}));

function cellsOf(row) {
  row.spread ??= row.runs.flatMap((number, at) => (at % 2 ? [] : Array(row.runs[at + 1]).fill(row.cells[number])));
  return row.spread;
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

// Nodes add up. Every other word narrows.
function select(query) {
  const whole = query.trim().toLowerCase();
  const words = sides.some(side => side.names.includes(whole)) ? [whole] : whole.split(/[\s,]+/).filter(Boolean);
  const meanings = words.map(meaningOf), named = meanings.filter(each => each.columns && !each.narrows);
  const wanted = new Set(named.length ? named.flatMap(each => each.columns) : columns);
  const narrowed = meanings.filter(each => each.narrows).map(each => new Set(each.columns));
  return {
    columns: columns.filter(column => wanted.has(column) && narrowed.every(set => set.has(column))),
    rows: rows.filter(row => meanings.every(each => !each.test || each.test(row))),
    lost: [...new Set(named.flatMap(each => each.lost))],
    namesRows: meanings.some(each => each.test),
  };
}

// Among some of the columns, a row differs where one of them is marked.
function differing({ rows: found, columns: shown }) {
  const all = found.filter(row => row.differs);
  if (shown.length === columns.length) return all;
  const own = all.filter(row => shown.some(column => cellsOf(row)[column.index].marked));
  return own.length ? own : all;
}
