// Works out which rows and columns the filter's words and the picked devices stand for.
const wordsOf = text => text.toLowerCase().replace(/\((r|tm)\)/g, " ").split(/[^\p{L}\p{N}]+/u).filter(Boolean);
const squash = text => wordsOf(text).join("");

// A board's name says more than a chip's, such as gfx803.
const fullName = ({ name, board }) => (squash(name).includes(squash(board)) ? name : `${board}, ${name}`);
const nameOf = column => (!column.name ? column.title : column.count > 1 ? `${column.count} x ${fullName(column)}` : fullName(column));

// A name is found from the start of any of its words, whatever the spaces and the punctuation: "rx580" finds "RX 580".
function searchable(text) {
  const words = wordsOf(text), bounds = [0];
  for (const word of words) bounds.push(bounds.at(-1) + word.length);
  const joined = words.join(""), startsAt = phrase => (phrase ? bounds.filter(at => joined.startsWith(phrase, at)) : []);
  return {
    is: phrase => phrase !== "" && joined === phrase,
    hasWords: phrase => startsAt(phrase).some(at => bounds.includes(at + phrase.length)),
    hasStart: phrase => startsAt(phrase).length > 0,
    contains: phrase => phrase !== "" && joined.includes(phrase),
  };
}

for (const side of sides) {
  side.exactNames = new Set([side.label, ...side.members].map(name => splitQuery(name).join(" ")));
  side.searchable = side.members.map(searchable);
}
for (const column of columns) {
  column.searchable = column.name ? [column.name, column.board, fullName(column), nameOf(column), column.driver].map(searchable) : [];
}
for (const row of rows) {
  row.searchable = searchable(row.title);
  row.text = [row.section, row.title, row.name, row.item, row.words].map(squash).join(" ");
  row.topics = row.words.split(" ").map(squash);
}

function splitQuery(query) {
  return query.toLowerCase().split(/[\s,]+/).filter(Boolean);
}

// A term stands for rows (it has `test` and `text`) or for columns (it has `nodes` and `devices`). These return one, or
// nothing if they find nothing.
const rowTerm = (text, test) => rows.some(test) && { text, test };

function columnTerm(isNode, isDevice, standsAlone = false) {
  const nodes = sides.filter(isNode), devices = columns.filter(isDevice);
  return nodes.length + devices.length > 0 && { nodes, devices, standsAlone };
}

function termFor(words) {
  const phrase = squash(words.join(" ")), stem = phrase.replace(/(?<=...)s$/, ""), isOneWord = words.length === 1;
  const named = how => each => each.searchable.some(name => name[how](phrase));
  const never = () => false, inText = row => row.text.includes(stem);
  const isTopic = row => row.topics.some(topic => topic === phrase || topic === `${phrase}s`);
  const isTitle = row => (isOneWord ? row.searchable.is(phrase) : row.searchable.hasStart(stem));
  return columnTerm(side => side.exactNames.has(words.join(" ")), never, true)
    || (columns.some(named("is")) && columnTerm(never, named("hasWords"), true))
    || (phrase && isOneWord && rows.some(isTopic) && rowTerm(stem, inText))
    || (rows.some(isTitle) && isOneWord && rowTerm(stem, inText))
    || (rows.some(isTitle) && rowTerm(stem, row => inText(row) || words.every(word => row.text.includes(squash(word)))))
    || columnTerm(named("hasWords"), named("hasWords"))
    || (isOneWord && phrase && rowTerm(stem, inText))
    || columnTerm(named("hasStart"), named("hasStart"))
    || (isOneWord && columnTerm(named("contains"), named("contains")))
    || (isOneWord && { text: phrase, test: row => row.cells.some(cell => squash(cell.text).includes(phrase)) });
}

const SEPARATORS = ["vs", "vs.", "versus", "and", "or"];

// Takes the longest run of words that means something, so that "Tesla M2090 Radeon RX 580" is two devices.
function termsOf(query) {
  const words = splitQuery(query).slice(0, 60), terms = [];
  // The indexes of the words that follow a comma.
  const afterComma = new Set(query.split(",").map((_, at, parts) => splitQuery(parts.slice(0, at).join(",")).length));
  for (let start = 0, end; start < words.length; start = end) {
    let term;
    for (end = words.length; !(term = termFor(words.slice(start, end)));) end -= 1;
    const typed = words.slice(start, end).join(" ");
    // A separator is read as a comma, unless it is part of a name or the whole of a node's.
    if (SEPARATORS.includes(typed) && !term.standsAlone) afterComma.add(end);
    else terms.push({ ...term, typed, followsComma: afterComma.has(start) });
  }
  return terms;
}

// Names add up, but a part of one narrows what stands before it if it can, as in "llvmpipe rusticl".
function columnsNamed(terms) {
  const groups = [];
  for (const { nodes, devices, standsAlone, followsComma } of terms) {
    const owners = new Set(nodes), own = new Set([...devices, ...columns.filter(column => owners.has(column.side))]);
    const last = groups.at(-1), mayNarrow = last && !followsComma && !(standsAlone && last.standsAlone && last.isNode === (nodes.length > 0));
    const both = mayNarrow ? last.columns.filter(column => own.has(column)) : [];
    if (both.length) last.columns = both;
    else groups.push({ columns: [...own], standsAlone, isNode: nodes.length > 0 });
  }
  return groups.flatMap(group => group.columns);
}

// Returns a node's columns together with those that they are compared with.
function besideBaselines(own) {
  const baselines = own.flatMap(column => {
    const earlier = columns.filter(other => other.position === column.position && other.side.index < column.side.index);
    return data.isSequence ? earlier.filter(other => other.name).slice(-1) : earlier.filter(other => other.side.index === 0);
  });
  return inOrder([...baselines, ...own]);
}

const inOrder = some => [...new Set(some)].sort((one, other) => one.index - other.index);

// Returns the names that were typed of several nodes which are alike, and so have the same columns.
function alikeNodes(terms) {
  const ofOneSide = terms.filter(term => term.standsAlone && term.nodes.length === 1);
  const names = [...new Set(ofOneSide.map(term => term.typed))];
  return names.length > 1 && new Set(terms.flatMap(term => term.nodes)).size === 1 ? names : [];
}

// Whole nodes and logs are compared device by device. Devices that were asked for are all compared with each other.
function layoutOf(terms, picked) {
  if (!terms.length && !picked.length) return byPosition(columns);
  const named = inOrder(columnsNamed(terms)), areNodes = !picked.length && terms.every(term => !term.devices.length);
  const isOneSide = areNodes && new Set(named.map(column => column.side)).size === 1;
  if (isOneSide) return byPosition(alikeNodes(terms).length ? named : besideBaselines(named));
  const chosen = data.isSequence ? inOrder([...picked, ...named]) : [...new Set([...picked, ...named])];
  const devices = chosen.filter(column => column.name);
  const hasPartner = column => chosen.some(other => other !== column && other.position === column.position);
  const areLinedUp = (areNodes || data.isSequence) && devices.every(hasPartner);
  return areLinedUp ? byPosition(chosen) : inOneBlock(devices);
}

function select(query, picked) {
  const terms = termsOf(query), rowTerms = terms.filter(term => term.test), columnTerms = terms.filter(term => !term.test);
  return {
    layout: layoutOf(columnTerms, picked),
    rows: rows.filter(row => rowTerms.every(term => term.test(row))),
    rowTerms,
    alike: alikeNodes(columnTerms),
    nodes: [...new Set(columnTerms.flatMap(term => term.nodes))],
    namedColumns: columnTerms.length ? columnsNamed(columnTerms) : null,
  };
}
