// The list of the user's logs. Each is a text that can be edited, or a file whose bytes go to Python untouched.
import { byId, counted } from "./dom.js";

const LARGEST_EDITABLE = 500_000; // characters; a text box with more makes the page stall
const TYPING_PAUSE_MS = 350;

class Input {
  blob = null; // a file, or a paste that is too large to edit

  constructor(list) {
    this.card = byId("input").content.firstElementChild.cloneNode(true);
    const part = selector => this.card.querySelector(selector);
    this.role = part(".role");
    this.nameField = part(".name");
    this.box = part("textarea");
    this.found = part(".found");
    this.menus = [part(".log"), part(".new-log")];
    this.removeButton = part(".remove");

    this.removeButton.onclick = () => {
      list.remove(this);
      list.focusEmpty();
    };
    this.nameField.oninput = () => list.changed(TYPING_PAUSE_MS);
    for (const menu of this.menus) menu.onchange = () => list.changed();
    this.box.oninput = event => {
      this.#forgetLogs();
      list.changed(event.inputType?.startsWith("insertFrom") ? 0 : TYPING_PAUSE_MS);
    };
    this.box.onpaste = event => {
      const text = event.clipboardData.getData("text/plain");
      if (text.length <= LARGEST_EDITABLE) return;
      event.preventDefault();
      this.fill(this.box.value.slice(0, this.box.selectionStart) + text + this.box.value.slice(this.box.selectionEnd));
      list.changed();
    };
  }

  get isEmpty() {
    return !this.blob && !this.box.value.trim();
  }

  // Take a string or a File.
  fill(content, name = content.name) {
    const isEditable = typeof content === "string" && content.length <= LARGEST_EDITABLE;
    this.blob = isEditable ? null : typeof content === "string" ? new Blob([content]) : content;
    this.box.value = isEditable ? content : "";
    this.box.hidden = !isEditable;
    if (name) this.nameField.value = name;
    this.#forgetLogs();
  }

  #forgetLogs() {
    for (const menu of this.menus) menu.replaceChildren();
    this.showLogs(null);
  }

  // Say what the text holds. `choices` names a menu for each log that the command takes from it.
  showLogs(logs, choices = []) {
    const size = this.blob ? `${Math.ceil(this.blob.size / 1000).toLocaleString("en")} kB` : "";
    this.found.textContent = [size, logs && describeAll(logs)].filter(Boolean).join(" · ");
    this.menus.forEach((menu, index) => {
      menu.parentElement.hidden = !(logs?.length > 1 && choices[index]);
      if (menu.parentElement.hidden) return;
      menu.previousElementSibling.textContent = choices[index];
      if (!menu.length) menu.append(new Option("Automatic", ""), ...logs.map(optionFor));
    });
  }
}

function describeDevices(log) {
  const devices = (log.devices.length === 1 && log.devices[0]) || counted(log.devices.length, "device");
  const drivers = [...new Set(log.drivers.filter(Boolean))].join(", ");
  // The driver comes first, since it tells two logs of one machine apart and a narrow menu cuts off the end.
  return drivers ? `driver ${drivers} · ${devices}` : devices;
}

function describeAll(logs) {
  const hosts = new Set(logs.map(log => log.host).filter(Boolean));
  if (hosts.size) return `logs of ${counted(hosts.size, "host")}`;
  if (logs.length > 1) return counted(logs.length, "log");
  if (!logs.length) return "no log was read";
  return logs[0].devices.length ? `${logs[0].dialect} · ${describeDevices(logs[0])}` : `${logs[0].dialect} output`;
}

function optionFor(log, index) {
  const place = log.host ?? (log.firstLine && `lines ${log.firstLine}-${log.lastLine}`);
  const parts = [place, !log.complete && "incomplete", describeDevices(log)];
  return new Option(`${index + 1}: ${parts.filter(Boolean).join(" · ")}`, index + 1);
}

// Return a name that can be a file's, and is not yet taken. To clparse, "-" would mean stdin.
function fileName(wanted, fallback, taken) {
  const plain = wanted.trim().replaceAll(/[/\0]/g, "_").toWellFormed();
  const name = ["", "-", ".", ".."].includes(plain) ? fallback : plain;
  let unique = name;
  // The number goes before the endings, since ".gz" says how to read the file.
  for (let number = 2; taken.has(unique); number++) unique = name.replace(/(\.[a-z]+)*$/i, ` (${number})$&`);
  taken.add(unique);
  return unique;
}

export class InputList {
  #inputs = [];
  #timer;

  // onEdit is called at once when something changes, and onChange when typing has paused.
  constructor({ onEdit, onChange }) {
    Object.assign(this, { onEdit, onChange });
    this.append();
  }

  get filled() {
    return this.#inputs.filter(input => !input.isEmpty);
  }

  // Add an empty input at the end, and return it.
  append() {
    const input = new Input(this);
    this.#inputs.push(input);
    byId("inputs").append(input.card);
    this.#label();
    return input;
  }

  get firstEmpty() {
    return this.#inputs.find(input => input.isEmpty);
  }

  // Put the cursor in an empty box, unless that would bring up a touch screen's keyboard.
  focusEmpty() {
    if (matchMedia("(hover: hover)").matches) this.firstEmpty?.box.focus();
  }

  // Add strings or Files, each as [content, name].
  add(contents) {
    for (const [content, name] of contents) (this.firstEmpty ?? this.append()).fill(content, name);
    this.changed();
  }

  remove(...unwanted) {
    for (const input of unwanted) input.card.remove();
    this.#inputs = this.#inputs.filter(input => !unwanted.includes(input));
    if (!this.#inputs.length) this.append();
    this.changed();
  }

  clear() {
    this.remove(...this.#inputs);
  }

  swap() {
    byId("inputs").append(...this.#inputs.reverse().map(input => input.card));
    this.changed();
  }

  changed(delay = 0) {
    this.#label();
    this.onEdit();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.onChange, delay);
  }

  // Return the filled inputs as the worker takes them.
  files() {
    const taken = new Set();
    return this.filled.map(input => ({
      name: fileName(input.nameField.value, input.nameField.placeholder, taken),
      data: input.blob ?? new Blob([input.box.value]),
      log: Number(input.menus[0].value) || null,
      newLog: Number(input.menus[1].value) || null,
    }));
  }

  // Show what an answer says of each filled input.
  show({ logs, menus }) {
    this.filled.forEach((input, index) => input.showLogs(logs?.[index] ?? null, menus));
  }

  // Give each input its default name and its prompt, which depend on how many there are.
  #label() {
    const count = this.#inputs.length;
    byId("inputs").dataset.count = Math.min(count, 3);
    this.#inputs.forEach((input, index) => {
      const role = count === 2 ? ["old", "new"][index] : "";
      input.role.textContent = role;
      input.nameField.placeholder = index === 0 ? "paste" : `paste-${index + 1}`;
      input.box.ariaLabel = count === 1 ? "Log or bug report" : `Log ${index + 1}`;
      input.box.placeholder = count === 1
        ? "Paste clinfo's output or a whole bug report here, or drop files."
        : `Paste ${role ? `the ${role}` : "another"} log here.`;
      input.removeButton.hidden = count === 1 && input.isEmpty;
    });
    byId("add").textContent = count === 1 ? "+ Compare with another" : "+ Add log";
    byId("swap").hidden = count !== 2;
    byId("clear").hidden = count === 1;
  }
}
