// Sphinx scores a page by whether it has each word. This puts first the page that is about them.
var Scorer = {
  objNameMatch: 11, objPartialMatch: 6, objPrio: {}, objPrioDefault: 0,
  title: 15, partialTitle: 7, term: 5, partialTerm: 2,

  score: ([name, label, anchor, kind, score]) => {
    const page = window.subrationalPageTexts?.[name];
    if (!page) return score;
    const query = document.querySelector("dialog[open] [name=q]")?.value
      ?? new URLSearchParams(location.search).get("q") ?? "";
    // A function or class comes first if it was asked for by name, and otherwise last.
    if (kind?.startsWith("Python")) {
      const named = `.${label}`.endsWith(`.${query.trim().replace(/\(.*/, "")}`);
      return named && (query.includes(".") || !kind.includes("module")) ? 1000 - label.length / 100 : score / 100;
    }
    const stemmer = new Stemmer();
    const stems = (text) => splitQuery(text.toLowerCase()).map((word) => stemmer.stemWord(word));
    const phrase = stems(query).join(" ");
    const times = (text) => ` ${stems(text).join("  ")} `.split(` ${phrase.replaceAll(" ", "  ")} `).length - 1;
    const [title = "", ...headings] = page.headings;
    const inTitle = stems(query).every((stem) => stems(title).includes(stem));
    // A reader who names a subject wants its chapter before its reference page.
    const weight = name.startsWith("notebooks/") ? 1.5 : name === "book/reference" ? 0.5 : 1;
    const mentions = 10 * Math.log2(1 + times(page.prose) + 3 * times(headings.join(" . ")));
    return 200 * times(title) + 50 * inTitle + weight * mentions + (anchor ? 0 : 1) + score / 100;
  },
};
