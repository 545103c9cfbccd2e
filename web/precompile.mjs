// Runs precompile.py in Pyodide, whose Python need not be the version that runs build.py.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const scratch = process.argv[2];
const { loadPyodide } = await import(pathToFileURL(`${scratch}/package/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/build", scratch);
try {
  pyodide.runPython(readFileSync(new URL("precompile.py", import.meta.url), "utf8"));
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
