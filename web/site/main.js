// Connects the inputs, the engine and the answer, and takes pastes, drops and examples.
import { AnswerView } from "./answer.js";
import { byId, element } from "./dom.js";
import { Engine } from "./engine.js";
import { InputList } from "./inputs.js";

const STATUS_TEXTS = { downloading: "Loading", starting: "Starting", ready: "Ready", working: "Reading", failed: "Not loaded" };

let chosen = null; // the command that the user picked, and for how many inputs

const view = new AnswerView({
  onCommand(command) {
    chosen = { command, count: inputs.filled.length };
    inputs.changed();
  },
});
const engine = new Engine({ onStatus: showStatus, onAnswer: showAnswer });
const inputs = new InputList({ onEdit: withdrawAnswer, onChange: ask });

function withdrawAnswer() {
  const count = inputs.filled.length;
  if (chosen?.count !== count) chosen = null;
  engine.ask(null);
  document.body.classList.toggle("has-input", count > 0);
  byId("welcome").hidden = count > 0;
  byId("answer").hidden = count === 0;
  if (count) view.markOutdated();
  else view.show({});
}

function ask() {
  if (inputs.filled.length) engine.ask({ command: chosen?.command ?? null, inputs: inputs.files() });
}

function showAnswer(answer) {
  inputs.show(answer);
  view.show(answer, hintFor(answer));
}

// Return what the user can do about an answer that has no report.
function hintFor({ error, choose, menus, logs = [] }) {
  if (choose) {
    return menus.length === 2
      ? `Choose the old and the new log in the menus beneath ${choose[0]}.`
      : `There are several logs in ${choose.join(" and in ")}. Choose the one to compare in the menu beneath the text.`;
  }
  return error && logs.some(own => !own.length) ? "Paste all that clinfo prints, or a bug report with the error message in it." : "";
}

function showStatus({ state, progress, message }) {
  byId("status").dataset.state = state;
  if (byId("status-text").textContent !== STATUS_TEXTS[state]) byId("status-text").textContent = STATUS_TEXTS[state];
  byId("progress").hidden = state === "ready" || state === "failed";
  if (state === "downloading") byId("progress").value = progress;
  else byId("progress").removeAttribute("value");
  byId("failure").hidden = state !== "failed";
  byId("failure-text").textContent = message ?? "";
}

function addFiles(files) {
  inputs.add([...files].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })).map(file => [file]));
}

// Add the files or the text of a paste or a drop. A field takes its own text.
function take(event, transfer) {
  const text = transfer.getData("text/plain");
  if (transfer.files.length) addFiles(transfer.files);
  else if (text.trim() && !event.target.closest?.("input, textarea")) inputs.add([[text]]);
  else return;
  event.preventDefault();
}

function showExamples(examples) {
  const buttons = examples.map(({ title, about, files }) => {
    const onclick = () => {
      inputs.clear();
      inputs.add(Object.entries(files).map(([name, text]) => [text, name]));
      scrollTo(0, 0);
    };
    return element("button", { onclick }, element("strong", {}, title), element("span", { className: "faint" }, about));
  });
  byId("examples").replaceChildren(...buttons);
}

function requestFor({ files }) {
  const inputs = Object.entries(files).map(([name, text]) => ({ name, data: new Blob([text]), log: null, newLog: null }));
  return { command: null, inputs };
}

byId("add").onclick = () => {
  inputs.append();
  inputs.firstEmpty.box.focus();
};
byId("swap").onclick = () => inputs.swap();
byId("clear").onclick = () => {
  inputs.clear();
  inputs.focusEmpty();
};
byId("retry").onclick = () => engine.start();
byId("open").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  addFiles(target.files);
  target.value = ""; // so that the same file can be opened again
};

addEventListener("paste", event => take(event, event.clipboardData));
// The cover also keeps a drop from landing in the report's frame.
addEventListener("dragenter", event => (byId("drop").hidden = !event.dataTransfer.types.includes("Files")));
byId("drop").ondragleave = () => (byId("drop").hidden = true);
addEventListener("dragover", event => event.preventDefault());
addEventListener("drop", event => {
  byId("drop").hidden = true;
  take(event, event.dataTransfer);
});

inputs.focusEmpty();

const examples = await (await fetch("examples.json")).json();
showExamples(examples);
engine.warmUp(examples.map(requestFor));
