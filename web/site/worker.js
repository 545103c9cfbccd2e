// Runs Python off the page's thread. It says {progress}, then {ready} or {failure}, and then answers each request.
import { loadPyodide } from "./pyodide/pyodide.mjs";

const INPUTS = "/inputs";

// Pyodide downloads its own files and reports no progress, so count the bytes of every response.
function reportDownloads(total) {
  const plainFetch = self.fetch;
  let received = 0;
  const count = chunk => postMessage({ progress: Math.min(1, (received += chunk.length) / total) });
  self.fetch = async (...request) => {
    try {
      const response = await plainFetch(...request);
      if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
      response.clone().body.pipeTo(new WritableStream({ write: count })).catch(fail);
      return response;
    } catch (error) {
      fail(error); // Pyodide would wait for ever
      throw error;
    }
  };
}

function fail(error) {
  postMessage({ failure: error.message });
}

async function start() {
  const sizes = await (await fetch("sizes.json")).json();
  reportDownloads(Object.values(sizes).reduce((sum, size) => sum + size));
  const [pyodide, archive] = await Promise.all([
    loadPyodide(),
    fetch("clparse.zip").then(response => response.arrayBuffer()),
  ]);
  pyodide.unpackArchive(archive, "zip"); // into the home folder
  pyodide.runPython(`
import os, sys
# The current folder will hold the user's files, and a log that is named json.py must not be imported.
sys.path = [folder for folder in sys.path if folder] + [os.path.expanduser("~/packages")]
`);
  pyodide.FS.mkdir(INPUTS);
  const { answer } = pyodide.pyimport("answers");
  onmessage = async ({ data }) => postMessage({ answer: await respond(pyodide.FS, answer, data) });
  postMessage({ ready: true });
}

async function respond(FS, answer, { command, inputs }) {
  for (const { name, data } of inputs) {
    try {
      await data.slice(0, 1).arrayBuffer();
    } catch {
      return { error: `${name}: cannot be read. It is a folder, or a file that has changed since it was opened.` };
    }
  }
  try {
    // WORKERFS reads a file only when Python does, so one that is over the size limit is never loaded.
    FS.mount(FS.filesystems.WORKERFS, { blobs: inputs }, INPUTS);
    FS.chdir(INPUTS);
    const found = JSON.parse(answer(JSON.stringify({ command, inputs })));
    FS.chdir("/");
    FS.unmount(INPUTS);
    return found;
  } catch (error) {
    console.error(error);
    const cause = error.message.trim().split("\n").at(-1).slice(0, 400);
    const message = error.type === "MemoryError" ? "out of memory" : `internal error, please report it with the input: ${cause}`;
    return { error: message, crashed: true };
  }
}

start().catch(fail);
