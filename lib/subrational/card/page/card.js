// Sorts and filters the table. The choices live in the address, so that Back and links keep them.
(() => {
  const card = document.getElementById("report-card");
  const form = card.querySelector(".rc-filters");
  const groups = [...card.querySelectorAll(".rc-subjects")].map((body) => [body, [...body.rows]]);
  const rows = groups.flatMap(([, own]) => own);
  const scroller = card.querySelector(".rc-scroll");
  const controls = [...form.elements];
  const headings = [...card.querySelectorAll(".rc-grid thead button")];

  function rank(row, key) {
    const cell = [...row.querySelectorAll("[data-sort]")].find((each) => each.dataset.sort === key);
    return cell?.dataset.value ? Number(cell.dataset.value) : Number.MAX_VALUE;
  }

  function draw() {
    const { show, sort, name } = Object.fromEntries(new FormData(form));
    // Punctuation is ignored, so that "gpt4" finds "GPT-4".
    const bare = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    const words = name.split(/\s+/).map(bare);
    const byName = (a, b) => a.cells[0].textContent.localeCompare(b.cells[0].textContent);
    const order = sort === "name" ? byName : (a, b) => rank(a, sort) - rank(b, sort);
    for (const row of rows) {
      const named = words.every((word) => bare(row.dataset.name).includes(word));
      row.hidden = !named || (show !== "" && row.dataset.group !== show);
    }
    for (const [body, own] of groups) {
      body.append(...[...own].sort(order));
      if (body.parentNode.caption) body.parentNode.hidden = own.every((row) => row.hidden);
    }
    for (const button of headings) {
      const heading = button.parentNode;
      heading.ariaSort = button.value === sort ? "ascending" : null;
      if (heading.ariaSort && heading.cellIndex) {
        // On a narrow screen, bring the sorted column up beside the names.
        scroller.scrollLeft = heading.offsetLeft - headings[0].parentNode.offsetWidth;
      }
    }
    const shown = rows.filter((row) => !row.hidden).length;
    card.querySelector(".rc-count").textContent =
      shown < rows.length ? `${shown} of ${rows.length} subjects are shown.` : "";
  }

  function read() {
    const address = new URLSearchParams(location.search);
    for (const control of controls) {
      control.value = address.get(`card.${control.name}`) ?? "";
      if (control.selectedIndex < 0) control.value = "";
    }
    draw();
  }

  function write() {
    const address = new URL(location);
    for (const control of controls) {
      if (control.value) address.searchParams.set(`card.${control.name}`, control.value);
      else address.searchParams.delete(`card.${control.name}`);
    }
    history.replaceState(history.state, "", address);
    draw();
  }

  for (const button of headings) {
    button.addEventListener("click", () => {
      form.elements.sort.value = button.value;
      write();
    });
  }
  form.addEventListener("input", write);
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const event of ["pageshow", "popstate"]) addEventListener(event, read);
  new ResizeObserver(() => {
    card.classList.toggle("rc-wide", scroller.scrollWidth > scroller.clientWidth + 1);
  }).observe(scroller);
  form.hidden = !card.classList.contains("rc-many");
  read();
})();
