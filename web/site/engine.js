// Starts the worker, and gives it one request at a time. Only the latest request is answered.

// A request that is no longer wanted gets this long to end. After that, a new worker is quicker than waiting.
const PATIENCE_MS = 5000;

export class Engine {
  #worker;
  #isReady = false;
  #running = null;
  #wanted = null;
  #warmUps = [];
  #timer;

  // onStatus gets {state, progress, message}. The states are downloading, starting, ready, working and failed.
  constructor({ onStatus, onAnswer }) {
    Object.assign(this, { onStatus, onAnswer });
    this.start();
  }

  start() {
    this.#worker?.terminate();
    clearTimeout(this.#timer);
    this.#isReady = false;
    this.#timer = this.#running = null;
    this.onStatus({ state: "downloading", progress: 0 });
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = event => this.#receive({ failure: event.message ?? "a script did not load" });
  }

  // Replace the request that is wanted. With null, none is.
  ask(request) {
    this.#wanted = request;
    if (this.#running && !this.#running.isWarmUp) this.#timer ??= setTimeout(() => this.start(), PATIENCE_MS);
    this.#next();
  }

  // Run these while nothing else is wanted, since the first request of each kind is the slowest.
  warmUp(requests) {
    this.#warmUps = requests.map(request => ({ ...request, isWarmUp: true }));
    this.#next();
  }

  #receive({ progress, ready, failure, answer }) {
    if (failure !== undefined) {
      this.#worker.terminate();
      this.#isReady = false;
      this.onStatus({ state: "failed", message: failure });
    } else if (ready) {
      this.#isReady = true;
      this.#next();
    } else if (answer) {
      this.#finish(answer);
    } else if (!this.#isReady) {
      this.onStatus({ state: progress < 1 ? "downloading" : "starting", progress });
    }
  }

  #finish(answer) {
    const isWanted = this.#running === this.#wanted;
    clearTimeout(this.#timer);
    this.#timer = this.#running = null;
    if (isWanted) {
      this.#wanted = null;
      this.onAnswer(answer);
    }
    if (answer.crashed) this.start();
    else this.#next();
  }

  #next() {
    if (!this.#isReady) return;
    if (!this.#running) {
      this.#running = this.#wanted ?? this.#warmUps.shift();
      if (this.#running) this.#worker.postMessage(this.#running);
    }
    this.onStatus({ state: this.#wanted ? "working" : this.#running?.isWarmUp ? "starting" : "ready" });
  }
}
