// Runs in the page's own world before its scripts. The page's timers, frames and dates follow a clock that only
// uiproof moves: seconds of page time pass in milliseconds, and the page stands still while it is measured.
(() => {
  const KEY = Symbol.for("uiproof.clock");
  const FRAME_MS = 16;
  const SLOWEST_FRAME_MS = 250;
  // How much page time may pass before uiproof looks at the network again.
  const SLICE_MS = 100;
  // Once timers have cost this much real time, repeating ones skip beats, as they would in a busy tab.
  const BUSY_REAL_MS = 1500;
  const LONGEST_WORK_REAL_MS = 3000;
  const { apply, construct } = Reflect;
  const realNow = performance.now.bind(performance);
  const realTimeout = setTimeout.bind(window);
  const { then } = Promise.prototype;
  const NativePromise = Promise;
  const rethrow = reportError.bind(window);
  const evaluate = eval;

  function createClock() {
    const queue = []; // Latest first, so that the next timer is popped from the end.
    const live = new Map();
    const work = new Set();
    const { port1, port2 } = new MessageChannel();
    const post = port2.postMessage.bind(port2);
    // A new task, so that promises settle between timers as they really do.
    const nextTask = () => new NativePromise((resolve) => post(void (port1.onmessage = resolve)));
    let [time, lastId, depth, spent, reads, spinStart] = [0, 0, 0, 0, 0, 0];

    function enqueue(timer, delay) {
      timer.at = time + Math.max(delay, timer.depth > 5 ? 4 : 0, timer.depth > 5 && clock.busy ? SLOWEST_FRAME_MS : 0);
      let [low, high] = [0, queue.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (queue[middle].at > timer.at) low = middle + 1;
        else high = middle;
      }
      queue.splice(low, 0, timer);
    }

    function fire(timer) {
      const started = realNow();
      [time, depth, reads] = [Math.max(time, timer.at), timer.depth, 0];
      if (timer.period === null) live.delete(timer.id);
      timer.run();
      timer.depth++;
      if (live.has(timer.id)) enqueue(timer, timer.period);
      depth = 0;
      spent += realNow() - started;
    }

    async function finishWork() {
      while (work.size) {
        const patience = new NativePromise((resolve) => realTimeout(resolve, LONGEST_WORK_REAL_MS, "gave up"));
        if ((await NativePromise.race([NativePromise.all(work), patience])) === "gave up") work.clear();
        await nextTask();
      }
    }

    const clock = {
      epoch: Date.now(),
      requested: false,
      draws: false,
      get busy() {
        return spent > BUSY_REAL_MS;
      },
      now() {
        // Code that spins until the clock moves must see it move.
        if (++reads === 20000) spinStart = realNow() - time;
        if (reads > 20000) time = realNow() - spinStart;
        return time;
      },
      set(run, delay, repeats) {
        const timer = { id: ++lastId, run, depth: depth + 1, period: repeats ? Math.max(1, delay) : null };
        live.set(timer.id, timer);
        enqueue(timer, delay);
        return timer.id;
      },
      repeating: () => [...live.values()].filter((timer) => timer.period !== null || timer.depth > 1).length,
      clear: (id) => void live.delete(Number(id)),
      // Time stands still until this promise settles.
      await(promise) {
        const done = () => work.delete(settled);
        const settled = apply(then, promise, [done, done]);
        work.add(settled);
      },
      // Lets up to `span` milliseconds pass, and stops early when a request may have begun.
      async advance(span) {
        const [start, end] = [time, time + span];
        let fired = 0;
        let sliceEnd = Infinity;
        for (;;) {
          await nextTask();
          await finishWork();
          while (queue.length && !live.has(queue.at(-1).id)) queue.pop();
          const next = queue.at(-1)?.at ?? Infinity;
          if (clock.requested || (fired && next > sliceEnd)) {
            // Cleared only here: a request that begins between two calls may not be on the network's record yet.
            clock.requested = false;
            return { fired, left: Math.max(0, end - time), done: false };
          }
          if (next > end) break;
          sliceEnd = Math.min(sliceEnd, Math.max(start, next) + SLICE_MS);
          fire(queue.pop());
          fired++;
        }
        [time, reads] = [Math.max(time, end), 0];
        return { fired, left: 0, done: true };
      },
    };
    return clock;
  }

  let clock;
  try {
    clock = window === top ? createClock() : top[KEY];
  } catch {
    return; // Another site's frame is not judged, and keeps real time.
  }
  if (!clock) return;
  Object.defineProperty(window, KEY, { value: clock });

  const guarded = (callback, values) => () => {
    try {
      if (!window.closed)
        apply(typeof callback === "function" ? callback : () => evaluate(String(callback)), window, values);
    } catch (error) {
      rethrow(error);
    }
  };
  const timer =
    (repeats) =>
    (callback, delay, ...values) =>
      clock.set(guarded(callback, values), Math.max(0, delay | 0), repeats);
  window.setTimeout = timer(false);
  window.setInterval = timer(true);
  window.clearTimeout = window.clearInterval = window.cancelIdleCallback = clock.clear;
  window.requestIdleCallback = (callback) =>
    clock.set(guarded(callback, [{ didTimeout: false, timeRemaining: () => 50 - (idleReads++ % 51) }]), 50, false);
  let idleReads = 0;

  const waiting = new Map();
  let [lastFrameId, frameDelay, scheduled] = [0, FRAME_MS, false];
  function frame() {
    for (const id of [...waiting.keys()]) {
      const callback = waiting.get(id);
      waiting.delete(id);
      if (callback) guarded(callback, [clock.now()])();
    }
    scheduled = waiting.size > 0;
    // An endless canvas animation slows down, so that it costs dozens of software draws and not hundreds.
    frameDelay = scheduled && clock.draws ? Math.min(frameDelay * 1.1, SLOWEST_FRAME_MS) : FRAME_MS;
    if (scheduled) clock.set(frame, frameDelay, false);
  }
  window.requestAnimationFrame = window.webkitRequestAnimationFrame = (callback) => {
    waiting.set(++lastFrameId, callback);
    if (!scheduled) clock.set(frame, frameDelay, false);
    scheduled = true;
    return lastFrameId;
  };
  window.cancelAnimationFrame = (id) => void waiting.delete(id);

  const dateNow = () => Math.floor(clock.epoch + clock.now());
  performance.now = clock.now;
  Date.now = dateNow;
  Date.prototype.constructor = window.Date = new Proxy(Date, {
    apply: (NativeDate) => new NativeDate(dateNow()).toString(),
    construct: (NativeDate, values, target) => construct(NativeDate, values.length ? values : [dateNow()], target),
  });

  // The same numbers on every visit (a 32-bit xorshift).
  let seed = 0x9e3779b9;
  const draw = () => {
    seed ^= seed << 13;
    seed ^= seed >>> 17;
    seed ^= seed << 5;
    return seed >>> 0;
  };
  Math.random = () => draw() / 2 ** 32;

  // For two versions that are to be compared. Elsewhere a page may send its keys to a real server, so they stay secret.
  clock.repeatFrom = (epoch) => {
    clock.epoch = epoch;
    follow(Crypto.prototype, ["getRandomValues"], (array) => {
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      bytes.set(bytes.map(draw));
      return array;
    });
    // The version digit is kept, and the variant is always 8.
    const digit = (old, place) => (place === 14 ? old : place === 19 ? "8" : (draw() % 16).toString(16));
    follow(Crypto.prototype, ["randomUUID"], (id) => id.replace(/\w/g, digit));
    // Else a socket would open or fail at another reading of the clock each time.
    const answered = holdUntil(["open", "close"]);
    window.WebSocket = new Proxy(WebSocket, { construct: (...values) => answered(construct(...values)) });
  };

  // Replaces each method by one that passes its result through `after`.
  const follow = (owner, names, after) => {
    for (const name of names.filter((name) => owner?.[name])) {
      owner[name] = new Proxy(owner[name], { apply: (original, self, values) => after(apply(original, self, values)) });
    }
  };
  const note = (flag) => (result) => ((clock[flag] = true), result);
  // The page gets a derived promise, so that a rejection it leaves unhandled is still reported.
  const hold = (promise) => (clock.await(promise), apply(then, promise, []));
  const holdUntil = (events) => (target) => {
    clock.await(new NativePromise((resolve) => events.forEach((type) => target.addEventListener(type, resolve))));
    return target;
  };
  follow(window, ["fetch"], note("requested"));
  follow(XMLHttpRequest.prototype, ["send"], note("requested"));
  follow(HTMLCanvasElement.prototype, ["getContext"], note("draws"));
  // Work that ends on another thread, which the network record does not show.
  for (const owner of [Response.prototype, Blob.prototype])
    follow(owner, ["json", "text", "blob", "arrayBuffer"], hold);
  follow(WebAssembly, ["compile", "instantiate", "compileStreaming", "instantiateStreaming"], hold);
  follow(globalThis.SubtleCrypto?.prototype, ["digest", "generateKey", "importKey", "deriveKey", "decrypt"], hold);
  follow(IDBFactory.prototype, ["open"], holdUntil(["success", "error", "blocked"]));
  follow(IDBDatabase.prototype, ["transaction"], holdUntil(["complete", "abort"]));
})();
