// Makes a page what a faithful rebuild would be: the same design, with other words in another font.
() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement.closest("script, style")) continue;
    node.data = node.data.replace(/\p{L}+/gu, (word) => [...word].reverse().join("").slice(word.length > 4 ? 1 : 0));
  }
  for (const element of document.body.querySelectorAll("*")) element.style.fontFamily = "Noto Sans";
};
