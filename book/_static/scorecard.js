// Filters the scorecard's findings. The words may stand in a finding or in one of its checks.
document.addEventListener("DOMContentLoaded", () => {
  const filters = document.querySelector("#score #filter");
  if (!filters) return;
  const card = filters.parentElement;
  // "GPT4", "gpt-4" and "gpt_4" are one word.
  const plain = (text) => text.toLowerCase().replace(/[-–_'’]/g, "");

  const entries = [...card.querySelectorAll(".sr-finding")].map((node) => {
    const about = `${node.dataset.chapter} ${node.dataset.words}`;
    const own = [...node.querySelectorAll(":scope > summary, :scope > div > :is(p, ul)")];
    const checks = [...node.querySelectorAll("tbody tr")].map((row) => {
      const id = row.querySelector("[data-claim]").dataset.claim;
      return { row, text: plain(`${about} ${id} ${row.textContent}`) };
    });
    return { node, checks, text: plain(`${about} ${own.map((part) => part.textContent).join(" ")}`) };
  });

  function show({ chapter, verdict, words }) {
    const wanted = plain(words).split(/\s+/).filter(Boolean);
    const matches = ({ text }) => wanted.every((word) => text.includes(word));
    for (const entry of entries) {
      const { node, checks } = entry;
      const chosen = [[chapter, node.dataset.chapter], [verdict, node.dataset.verdict]]
        .every(([asked, value]) => !asked || asked === value);
      const whole = matches(entry);
      for (const check of checks) check.row.hidden = !whole && !matches(check);
      node.hidden = !chosen || !(whole || checks.some(matches));
      // A match that is only in the checks is unfolded.
      for (const fold of [node, ...node.querySelectorAll("details.sr-claims")]) {
        fold.open = !node.hidden && !whole;
      }
    }
    for (const paper of card.querySelectorAll(".sr-paper")) {
      paper.hidden = !paper.querySelector(".sr-finding:not([hidden])");
    }
    const count = (selector) => card.querySelectorAll(selector).length;
    card.querySelector("[role=status]").textContent = chapter || verdict || wanted.length
      ? `Showing ${count("[data-finding]:not([hidden])")} of ${count("[data-finding]")} findings.`
      : "";
  }

  subrationalAddress.controls("filter", filters, show);
});
