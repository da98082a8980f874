"""What a page must not do at any width: overflow, cut text off, break a word, or use tiny type."""

FIND_FAULTS = """() => {
  const faults = [];
  const range = document.createRange();
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  // Of the log, only the newest entries are looked at, since the others were when they were new.
  const isOld = node => node.matches?.("#log > :not(.now, :nth-last-child(-n + 3))");
  const { FILTER_REJECT, FILTER_ACCEPT, FILTER_SKIP } = NodeFilter;
  const filter = node => isOld(node) ? FILTER_REJECT : node.data?.trim() ? FILTER_ACCEPT : FILTER_SKIP;
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, filter);
  while (texts.nextNode()) {
    const text = texts.currentNode, parent = text.parentElement;
    if (parent.closest("svg, script") || !parent.checkVisibility({ visibilityProperty: true })) continue;
    const fault = what => faults.push(`${what}: ${text.data}`);
    if (parseFloat(getComputedStyle(parent).fontSize) < 11.9) fault("tiny");
    const box = parent.closest("button, .chip, .card, .deed, #players li, .centre, body").getBoundingClientRect();
    for (const word of text.data.matchAll(/[\\p{L}\\p{N}]+/gu)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const pieces = [...range.getClientRects()].filter(piece => piece.width > 0);
      if (pieces.some(piece => Math.abs(piece.top - pieces[0].top) > 3)) fault("broken in mid-word");
      if (pieces.some(piece => piece.left < box.left - 1 || piece.right > box.right + 1)) fault("outside its box");
    }
    const cuts = getComputedStyle(parent).overflow === "hidden";
    const overflows = parent.scrollWidth > parent.clientWidth + 1 || parent.scrollHeight > parent.clientHeight + 4;
    if (cuts && overflows) fault("cut off");
  }
  for (const control of document.querySelectorAll("button, input, a, progress")) {
    const name = control.getAttribute("aria-label") || control.labels?.[0]?.textContent || control.textContent;
    if (!name.trim()) faults.push(`no label: ${control.outerHTML}`);
  }
  return faults;
}"""


def layout_faults(page):
    return page.evaluate(FIND_FAULTS)
