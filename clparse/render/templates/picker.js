// Lists the devices by name, so that any of them can be picked and compared.
const choices = [];

// The list is made when it is first opened, since it may have thousands of devices.
function fillPicker(onToggle) {
  const order = new Intl.Collator(undefined, { numeric: true });
  const devices = columns.filter(column => column.name);
  if (!data.isSequence) devices.sort((one, other) => order.compare(fullName(one), fullName(other)));
  for (const column of devices) {
    const box = make("input", { type: "checkbox", onchange: () => onToggle(column) });
    const origin = [column.side.label, column.number > 1 && `device ${column.number}`, column.driver].filter(Boolean).join(" \u00b7 ");
    const label = make("label", {}, box, make("span", {}, nameOf(column), make("small", { className: "faint" }, origin)));
    choices.push({ column, box, label });
  }
  byId("choices").append(...choices.map(choice => choice.label));
}

function searchPicker() {
  const words = splitQuery(byId("search").value).map(squash).filter(Boolean);
  for (const { column, label } of choices) {
    const names = [...column.searchable, ...column.side.searchable];
    label.hidden = !words.every(word => names.some(name => name.contains(word)));
  }
  byId("no-choice").hidden = choices.some(choice => !choice.label.hidden);
}

function drawPicked(picked, onToggle) {
  for (const { column, box } of choices) box.checked = picked.includes(column);
  byId("picked").hidden = !picked.length;
  byId("chips").replaceChildren(...picked.map(column => {
    const isUnique = picked.every(other => other === column || nameOf(other) !== nameOf(column));
    const name = isUnique ? nameOf(column) : `${column.side.label}: ${nameOf(column)}`;
    return make("button", { className: "chip", title: `Remove ${name}`, onclick: () => onToggle(column) }, make("span", {}, name));
  }));
}
