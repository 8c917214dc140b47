// Whatever is wider than the page says so, and can be scrolled by keyboard.
document.addEventListener("DOMContentLoaded", () => {
  const article = document.querySelector("article.bd-article");
  if (!article) return;
  const BOXES = `.sr-table, .sr-claims, .sr-solution, .sr-chart, .pst-scrollable-table-container,
    div.math, mjx-container[display], pre`;
  const cues = new Map();

  function check(box) {
    const scrolls = box.scrollWidth > box.clientWidth + 1 && getComputedStyle(box).overflowX !== "visible";
    if (scrolls && !cues.has(box)) {
      const cue = Object.assign(document.createElement("div"), { className: "sr-scroll-cue" });
      cue.append("Scroll sideways for more →");
      (box.closest(".highlight, div.math") ?? box).before(cue);
      cues.set(box, cue);
      box.tabIndex = 0;
    }
    if (cues.has(box)) cues.get(box).hidden = !scrolls;
  }

  // A box changes size when it is opened, filled or narrowed.
  const sizes = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach(({ target }) => check(target))));
  const watch = () => article.querySelectorAll(BOXES).forEach((box) => sizes.observe(box));
  watch();
  let timer;
  new MutationObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      watch();
      article.querySelectorAll(BOXES).forEach(check);
    }, 100);
  }).observe(article, { childList: true, subtree: true });
});
