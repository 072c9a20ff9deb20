// Runs in the page's own world before its scripts. It tells what only this world can see.
(() => {
  const send = globalThis.__uiproofReport;
  delete globalThis.__uiproofReport;
  const { stringify } = JSON;
  const { apply } = Reflect;
  const later = setTimeout.bind(window); // The page's clock, so that settling waits for it.
  const listen = EventTarget.prototype.addEventListener;
  const report = (facts) => send?.(stringify(facts));

  // A handler that cancels the event keeps an error from the console, but not from breaking the page.
  for (const type of ["error", "unhandledrejection"]) {
    const reportIfSilenced = (event) => {
      const rejection = type !== "error";
      if (!event.isTrusted || event.target !== window) return;
      const thrown = rejection ? event.reason : event.error;
      // Chromium sends this notice as an error, though nothing threw.
      if (!thrown && /^ResizeObserver loop/.test(event.message)) return;
      later(() => {
        if (!event.defaultPrevented) return;
        const text = String(thrown?.stack ?? thrown ?? event.message);
        report({ text, rejection, url: event.filename, line: event.lineno, column: event.colno });
      });
    };
    apply(listen, window, [type, reportIfSilenced, true]);
  }

  // Scrolling through a page takes a frame a screen, so it is done only where something would notice.
  const told = new Set();
  const listens = (what) => {
    if (told.has(what) || window !== top) return;
    told.add(what);
    report({ listens: what });
  };
  const spy = (owner, name, notice) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, values) {
        const result = apply(original, self, values);
        notice(values[0], result);
        return result;
      },
    });
  };
  spy(EventTarget.prototype, "addEventListener", (type) => {
    if (type === "scroll" || type === "resize") listens(type);
  });
  spy(IntersectionObserver.prototype, "observe", () => listens("scroll"));
  spy(ResizeObserver.prototype, "observe", () => listens("resize"));
  spy(window, "matchMedia", (query) => /width/.test(query) && listens("resize"));
  for (const dialog of ["alert", "confirm", "prompt"]) spy(window, dialog, () => report({ dialog: new Error().stack }));
  let misses = 0;
  const noticeMiss = (selector, found) => {
    if (!found && /^#[\w-]+$/.test(selector) && ++misses <= 10) report({ missed: selector, stack: new Error().stack });
  };
  spy(Document.prototype, "querySelector", noticeMiss);
  spy(Document.prototype, "getElementById", (id, found) => found || noticeMiss(`#${String(id)}`, found));
  const noticeHandlers = () => {
    if (window.onscroll || document.onscroll) listens("scroll");
    if (window.onresize) listens("resize");
  };
  apply(listen, window, ["pageshow", noticeHandlers]);
})();
