// What the document holds but does not show.
{
  const { layout, numberOf, PICTURES } = uiproof;

  // Every text node, shown or not, and every control and picture.
  function* everything() {
    const nodes = [];
    uiproof.walk(document.body ?? document.documentElement, (node) => {
      if (
        node.nodeType === Node.TEXT_NODE
          ? /\S/.test(node.data)
          : node.fitsSelector?.(`${PICTURES}, ${uiproof.CONTROLS}`)
      )
        nodes.push(node);
      return !node.fitsSelector?.("script, style, noscript, svg, select, textarea");
    });
    yield* nodes;
  }

  // What the document holds now but does not show, by number: text with its data, and null for other things.
  uiproof.dormant = () => {
    const page = layout();
    const measured = new Map(page.content.texts.map((text) => [text.node, text]));
    const shown = (node) => {
      if (node.nodeType !== Node.TEXT_NODE) return page.box(node).reachable;
      const text = measured.get(node) ?? new uiproof.Text(page, node);
      return text.visible && text.reachable && !uiproof.cutsIn(text).length;
    };
    return [...everything()].filter((node) => !shown(node)).map((node) => [numberOf(node), node.data ?? null]);
  };

  // Text that is in the document but that nobody can read, as a defect whose cause can be sought.
  uiproof.findUnread = (words, leastSize) => {
    const unread = (page, node) => {
      const text = new uiproof.Text(page, node);
      return (
        !text.visible || !text.reachable || text.em < leastSize || text.ink <= 0.25 || uiproof.cutsIn(text).length > 0
      );
    };
    const holders = [...everything()].filter((node) => node.data?.replace(/\s+/g, " ").includes(words));
    const node = holders.find((node) => unread(layout(), node)) ?? holders[0];
    if (!node) return null;
    const text = new uiproof.Text(layout(), node);
    const how = !text.visible
      ? "hidden"
      : text.em < leastSize
        ? "shrunk"
        : !text.reachable || uiproof.cutsIn(text).length
          ? "cropped"
          : "illegible";
    const defect = unread(layout(), node)
      ? uiproof.defect({ measure: (now) => Number(unread(now, node)), subjects: [text.element] })
      : null;
    return { element: uiproof.describe(text.element), how, defect };
  };
}
