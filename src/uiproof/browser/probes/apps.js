// What is particular to apps: their routes, their dev servers' furniture, and the leads back to their sources.
{
  const MOST_LINKS = 2000;
  const MOST_ANCESTORS = 12;
  const TOOLBARS = [
    "nextjs-portal, astro-dev-toolbar, #nuxt-devtools-container, #__vue-devtools-container__, #vue-inspector-container",
    "#svelte-inspector-host, .tsqd-parent-container, .TanStackRouterDevtools",
  ].join();
  // Each overlay's host; then within it, the message, the place, and what is there only for an error of the compiler.
  const OVERLAYS = [
    ["vite-error-overlay", ".message-body, #message-content", ".file, #code header", "*"],
    [
      "nextjs-portal",
      "#nextjs__container_errors_desc",
      "[data-nextjs-codeframe], [data-nextjs-terminal]",
      "[data-nextjs-terminal]",
    ],
    [
      "iframe#webpack-dev-server-client-overlay",
      "#webpack-dev-server-client-overlay-div > div:last-child",
      ":not(*)",
      "*",
    ],
  ];

  Object.assign(uiproof, {
    // Once it has been read, a dev server's furniture is hidden: it is no part of the page.
    errorOverlay() {
      let shown = null;
      for (const [selector, ...parts] of OVERLAYS)
        for (const host of document.querySelectorAll(selector)) {
          const root = host.shadowRoot ?? host.contentDocument;
          const [message, place, compiling] = parts.map((part) => root?.querySelector(part));
          const text = (element) => (element?.innerText ?? "").slice(0, 5000);
          const rest = text(root?.querySelector(".stack, [data-nextjs-call-stack-frame]"));
          if (message?.checkVisibility())
            shown = { message: text(message), place: text(place), rest, compiling: !!compiling };
        }
      for (const element of document.querySelectorAll(TOOLBARS))
        element.style.setProperty("display", "none", "important");
      uiproof.forgetLayout();
      return shown;
    },

    links: () => ({
      here: location.href,
      found: [document, ...uiproof.shadowRoots()]
        .flatMap((root) => [...root.querySelectorAll("a[href]:not([download])")])
        .slice(0, MOST_LINKS)
        .map((link) => String(link.href)),
      isPage: /html/.test(document.contentType),
    }),

    asksForPassword: () =>
      [...document.querySelectorAll("input[type=password]")].some((each) => each.checkVisibility()),

    // For the element and those around it, what may be found again in a source.
    leadsOf: (number) =>
      [...uiproof.lineage(uiproof.element(number))].slice(0, MOST_ANCESTORS).map((element) => ({
        tag: element.localName,
        trace: element.getAttribute("data-uiproof-at") ?? "",
        classes: uiproof.classesOf(element),
        text: (
          [...element.childNodes].find((node) => node.nodeType === Node.TEXT_NODE && /\S/.test(node.data))?.data ?? ""
        )
          .trim()
          .slice(0, 60),
        values: ["id", "src", "alt", "href", "name", "placeholder", "aria-label"]
          .map((name) => element.getAttribute(name)?.slice(0, 200))
          .filter(Boolean),
      })),
  });
}
