// Shows an answer: the report in a frame, the devices' summaries, or why there is no report.
import { byId, counted, element } from "./dom.js";

const TITLES = { check: "Diagnosis", diff: "Diff", matrix: "Comparison" };
const isNarrow = matchMedia("(max-width: 56rem)");

export class AnswerView {
  #answer = {};
  #loading = null; // the frame of the next answer

  // onCommand is called with the command whose button was pressed.
  constructor({ onCommand }) {
    this.onCommand = onCommand;
    byId("copy").onclick = () => this.#copyReply();
    byId("save").onclick = () => this.#saveReport();
  }

  // Dim what is shown and disable its buttons, since it answers a text that has changed.
  markOutdated() {
    this.#loading?.remove();
    this.#loading = null;
    document.body.classList.add("outdated");
    byId("answer").ariaBusy = true;
    byId("copy").disabled = byId("save").disabled = true;
  }

  // Show an answer. With {}, show none.
  show(answer, hint = "") {
    this.markOutdated();
    if (!answer.report) return this.#reveal(answer, hint, null);
    // The old answer stays until the new report has loaded, so that nothing flashes.
    const frame = (this.#loading = frameFor(answer.report));
    frame.className = "loading";
    frame.addEventListener("load", () => this.#reveal(answer, hint, frame), { once: true });
    byId("report").append(frame);
  }

  #reveal(answer, hint, frame) {
    const { commands = [], command, report, error, devices = [], leftOut = [], hasFindings } = (this.#answer = answer);
    for (const old of byId("report").querySelectorAll("iframe:not(.loading)")) old.remove();
    frame?.classList.remove("loading");
    this.#loading = null;
    document.body.classList.remove("outdated");
    byId("answer").ariaBusy = false;
    byId("copy").disabled = byId("save").disabled = !report;
    byId("waiting").hidden = Boolean(report || error || hint);
    byId("error").hidden = !(error || hint);
    byId("error-text").textContent = error ?? "";
    byId("error-hint").textContent = hint;
    byId("left-out").replaceChildren(...leftOut.map(problem => element("p", {}, element("strong", {}, "Left out: "), problem)));
    this.#showCommands(commands, command);

    // On a phone the summaries stand above the diagnosis, so they start folded unless they are the whole answer.
    const groups = groupEqual(devices);
    const open = isNarrow.matches ? !hasFindings && groups.length === 1 : groups.length <= 4;
    byId("summary").hidden = !groups.length;
    byId("summary").replaceChildren(...groups.map(group => summaryOf(group, open)));
  }

  #showCommands(commands, current) {
    const hadFocus = byId("commands").contains(document.activeElement);
    const buttons = commands.map(command =>
      element("button", { ariaPressed: command === current, onclick: () => this.onCommand(command) }, TITLES[command]));
    byId("commands").replaceChildren(...buttons);
    if (hadFocus) buttons[commands.indexOf(current)]?.focus();
  }

  async #copyReply() {
    try {
      await navigator.clipboard.writeText(this.#answer.reply);
      byId("copy").textContent = "Copied";
      setTimeout(() => (byId("copy").textContent = "Copy reply"), 1500);
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      byId("reply").value = this.#answer.reply;
      byId("reply-dialog").showModal();
      byId("reply").select();
    }
  }

  #saveReport() {
    const href = URL.createObjectURL(new Blob([this.#answer.report], { type: "text/html" }));
    element("a", { href, download: `clparse-${this.#answer.command}.html` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

// Return a sandboxed frame with a report. Without allow-same-origin, its script cannot reach this page.
function frameFor(html) {
  const report = new DOMParser().parseFromString(html, "text/html");
  // Without a base of its own, a link to a row would load this page into the frame.
  report.head.prepend(element("base", { href: "about:srcdoc" }));
  for (const link of report.querySelectorAll("a[href^=http]")) link.target = "_blank";
  return element("iframe", {
    title: "The report",
    sandbox: "allow-scripts allow-popups allow-popups-to-escape-sandbox",
    srcdoc: `<!doctype html>${report.documentElement.outerHTML}`,
  });
}

// Group the devices whose summaries are equal, as a fleet's mostly are.
function groupEqual(devices) {
  return [...Map.groupBy(devices, device => JSON.stringify([device.name, device.rows])).values()];
}

function summaryOf(group, open) {
  const { name, type, rows } = group[0];
  const hosts = [...new Set(group.map(device => device.host).filter(Boolean))];
  const notes = [type, group.length > 1 && counted(group.length, "device")];
  if (hosts.length) notes.push(`on ${hosts.length <= 3 ? hosts.join(", ") : counted(hosts.length, "host")}`);
  const heading = element("summary", {}, element("strong", {}, name), " ",
    element("span", { className: "faint small" }, notes.filter(Boolean).join(" · ")));
  const facts = Object.entries(rows).flatMap(([title, text]) => [element("dt", {}, title), element("dd", {}, text)]);
  return element("details", { className: "device", open }, heading, element("dl", {}, ...facts));
}
