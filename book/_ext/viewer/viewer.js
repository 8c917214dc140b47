// Lists the records that match the address's fragment. Stored text only ever enters as text nodes.
(() => {
  "use strict";

  const PAGE_SIZE = 20;
  const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
  const MOST_BARS = 12;
  const IN_HEADING = ["model", "evidence", "outcome", "answer"];
  // Each value of this filter is a set of filters, and a record must pass one of the sets.
  const EITHER = "_either";
  const RUN = "respondent";
  const NAMES = { [RUN]: "conversation or run", answer: "answer, or likeliest", [EITHER]: "points" };
  const LONGEST_PROMPT = 320; // Pixels.
  const byId = (id) => document.getElementById(id);
  const parts = new Map();
  const arrivals = new Map();
  let index;
  let drawing = 0;
  let lastChanged = null;

  const darkSystem = matchMedia("(prefers-color-scheme: dark)");
  function followTheme() {
    let mode = null;
    try {
      mode = localStorage.getItem("mode");
    } catch {
      // Storage is switched off, so the book has stored no choice either.
    }
    const dark = mode === "dark" || (mode !== "light" && darkSystem.matches);
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  }

  function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  function unpack(packed) {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream).json();
  }

  function loadPart(start) {
    if (!parts.has(start)) {
      const src = `${encodeURIComponent(index.chapter)}/${start}.js`;
      const packed = new Promise((resolve, reject) => {
        arrivals.set(start, resolve);
        const onerror = () => {
          parts.delete(start);
          reject(new Error(`${src} did not load`));
        };
        document.head.append(element("script", { src, onerror }));
      });
      parts.set(start, packed.then(unpack));
    }
    return parts.get(start);
  }

  async function loadRecord(row) {
    const start = index.starts.findLast((first) => first <= row);
    const pick = (columns, at) => Object.entries(columns).map(([name, all]) => [name, all[at]]);
    const texts = pick(await loadPart(start), row - start);
    return Object.fromEntries([...pick(index.columns, row), ...texts]);
  }

  async function loadColumn(name) {
    if (Object.hasOwn(index.columns, name)) return index.columns[name];
    if (!index.inParts.includes(name)) {
      const known = Object.keys(index.columns).join(", ");
      throw new Error(`there is no column “${name}” to filter on. The columns are ${known}`);
    }
    return (await Promise.all(index.starts.map(loadPart))).flatMap((part) => part[name]);
  }

  // One spelling for a value, however Python or a person wrote it: 3 and 3.0, (1, 2) and [1,2].
  function canonical(text) {
    if (NUMBER.test(text) && isFinite(text)) return String(Number(Number(text).toPrecision(12)));
    if (/^(nan|None|<NA>)$/.test(text)) return "";
    if (/^(true|false)$/i.test(text)) return text.toLowerCase();
    if (!/^[([].*[)\]]$/.test(text)) return text;
    const items = text.slice(1, -1).split(",").map((item) => item.trim());
    return `(${items.filter(Boolean).map(canonical).join(", ")})`;
  }

  const valuesIn = (cell) => (Array.isArray(cell) ? cell : [cell]);

  function inOrder(first, second) {
    if (NUMBER.test(first) && NUMBER.test(second)) return first - second;
    return first.localeCompare(second, "en", { numeric: true });
  }

  // A column's name, and a stored value, as a reader would say them.
  const nameWords = (name) => new Map(Object.entries({ ...NAMES, ...index.titles })).get(name) ?? name.replaceAll("_", " ");
  const isHidden = (name) => name === RUN || index.hidden.includes(name);
  function valueWords(name, value) {
    const words = Object.hasOwn(index.words, name) ? index.words[name] : {};
    if (Object.hasOwn(words, value)) return words[value];
    if (name === "trial" && NUMBER.test(value)) return `${+value + 1}`; // They are stored from 0.
    return name === "model" ? value : value.replaceAll("_", " ");
  }

  function control(name, wanted, available) {
    // A hidden column's codes mean nothing to a reader, so its filter can only be kept or lifted.
    const values = isHidden(name) ? [] : [...new Set(available)].sort(inOrder);
    if (!wanted.length && (values.length < 2 || name === "evidence")) return [];
    const known = (value) => values.find((other) => canonical(other) === canonical(value)) ?? value;
    // A model goes without its maker's name, unless two would then share one.
    const tail = (value) => value.split("/").at(-1);
    const short = name === "model" && new Set(values.map(tail)).size === values.length;
    const words = (value) => valueWords(name, short ? tail(value) : value).slice(0, 80) || "(none)";
    const options = values.map((value) => new Option(words(value), value));
    const several = wanted.length > 1 || name === EITHER || isHidden(name);
    let current = several ? -1 : values.indexOf(known(wanted[0] ?? ""));
    if (wanted.length && current < 0) {
      options.unshift(new Option(several ? "as in the link" : words(wanted[0]), wanted[0]));
      current = 0;
    }
    const select = element("select", { name, autocomplete: "off" }, new Option("any", ""), ...options);
    select.selectedIndex = wanted.length ? current + 1 : 0;
    select.classList.toggle("set", wanted.length > 0);
    select.onchange = () => {
      const filters = new URLSearchParams(location.hash.slice(1));
      if (select.selectedIndex) filters.set(name, select.value);
      else filters.delete(name);
      // Each arrow key changes a menu, so a run of changes to one menu is one step for Back.
      history[lastChanged === name ? "replaceState" : "pushState"](null, "", `#${filters}`);
      lastChanged = name;
      draw(PAGE_SIZE);
    };
    return [element("label", {}, index.hidden.includes(name) ? "questions" : nameWords(name), select)];
  }

  const percent = (share) => `${(100 * share).toFixed(1)}%`;

  // Of many answers, the likeliest are shown and the rest are folded.
  function chances(record) {
    const all = record._labels.map((label, at) => [label, Number(record.weight[at])]);
    const bars = (some) => some.flatMap(([label, weight]) => [
      element("span", {}, label),
      element("span", { className: "bar", style: `width: ${100 * weight}%` }),
      element("span", {}, percent(weight)),
    ]);
    const grid = (some) => element("div", { className: "bars" }, ...bars(some));
    if (all.length <= MOST_BARS) return [grid(all)];
    const rest = element("details", {}, element("summary", {}, `All ${all.length} answers`));
    rest.addEventListener("toggle", () => rest.append(grid(all)), { once: true });
    return [grid([...all].sort((a, b) => b[1] - a[1]).slice(0, MOST_BARS / 2)), rest];
  }

  function card(record) {
    const fields = element("dl", {});
    function add(title, className, ...content) {
      const field = element("dd", { className }, ...content);
      fields.append(element("dt", {}, title), field);
    }
    if (record.system) add("System text", "system", record.system);
    add("Prompt", "prompt", record.prompt);
    const notes = [];
    if (record.leftover) {
      if (record.action[0]) add("Probabilities among legal answers", "chances", ...chances(record));
      if (record._played) notes.push(`An answer drawn by these chances was “${record._played}”.`);
      notes.push(`${percent(record.leftover)} of the probability went to no legal answer.`);
    } else {
      add("Raw reply", "reply", record.reply);
      if (record.answer) notes.push(`We read this as “${record.answer}”.`);
      if (record._played && record._played !== record.answer) {
        notes.push(`The game went on with “${record._played}”.`);
      }
    }
    if (record.reason) add("Reason", "reason", record.reason);
    const tag = (text, more = "") => element("span", { className: `tag ${more}` }, text);
    const isPanel = record.evidence === "panel";
    const kind = isPanel ? "model-labelled" : "recorded model";
    if (isPanel) notes.push("This question was one of a whole questionnaire, seen in one conversation.");
    const run = { model: record.model, [RUN]: record[RUN], ...(isPanel ? {} : { persona: record.persona }) };
    const rest = element("a", { href: `#${new URLSearchParams(run)}` }, isPanel ? "Its other answers here" : "The rest of this run");
    const failure = record.outcome === "answered" ? [] : [" ", tag(record.outcome.replace("_", " "), "failed")];
    const place = Object.keys(index.columns)
      .filter((name) => record[name] && !IN_HEADING.includes(name) && !isHidden(name))
      // The crowd's personas are named by their traits, which are columns too.
      .filter((name) => name !== "persona" || record.model !== "crowd")
      .filter((name) => index.columns[name].some((value) => value !== record[name]))
      .map((name) => `${nameWords(name)}: ${valueWords(name, record[name])}`);
    return element(
      "article",
      { tabIndex: -1 },
      element("h2", {}, valueWords("model", record.model), " ", tag(kind), ...failure),
      element("p", { className: "quiet" }, place.join(" · ")),
      fields,
      element("p", { className: "quiet" }, notes.join(" "), " ", rest),
    );
  }

  // For each filter, whether each record passes it. A name given twice allows either value.
  async function verdicts(filters) {
    const passes = new Map();
    for (const name of new Set(filters.keys())) {
      const values = filters.getAll(name);
      if (name === EITHER) {
        const passing = new Set();
        for (const value of values) {
          for (const row of matchingRows(await verdicts(new URLSearchParams(value)))) passing.add(row);
        }
        passes.set(name, Array.from({ length: index.count }, (_, row) => passing.has(row)));
      } else {
        const wanted = new Set(values.map(canonical));
        const known = new Map();
        const allowed = (value) => known.get(value) ?? known.set(value, wanted.has(canonical(value))).get(value);
        passes.set(name, (await loadColumn(name)).map((cell) => valuesIn(cell).some(allowed)));
      }
    }
    return passes;
  }

  function matchingRows(passes, ignored) {
    const tests = [...passes].filter(([name]) => name !== ignored).map(([, test]) => test);
    return [...Array(index.count).keys()].filter((row) => tests.every((test) => test[row]));
  }

  function drawControls(filters, passes) {
    const focused = document.activeElement.name;
    const names = new Set([...Object.keys(index.columns), ...filters.keys()]);
    // Each control offers the values that the other filters leave.
    const controls = [...names].flatMap((name) => {
      const column = Object.hasOwn(index.columns, name) && index.columns[name];
      const rows = column ? matchingRows(passes, name) : [];
      return control(name, filters.getAll(name), rows.flatMap((row) => column[row]));
    });
    byId("filters").replaceChildren(...controls);
    [...byId("filters").querySelectorAll("select")].find(({ name }) => name === focused)?.focus();
  }

  // A long prompt's question comes last, so its start is what is folded away.
  function foldStart(field) {
    const button = element("button", {}, "Only its end is shown. Show all");
    button.onclick = () => {
      button.textContent = field.classList.toggle("cut") ? "Only its end is shown. Show all" : "Show less";
    };
    field.classList.add("cut");
    field.previousElementSibling.append(button);
  }

  async function draw(limit) {
    const turn = ++drawing;
    const filters = new URLSearchParams(location.hash.slice(1));
    let [rows, records, passes, status] = [[], [], new Map(), ""];
    try {
      passes = await verdicts(filters);
      rows = matchingRows(passes);
      records = await Promise.all(rows.slice(0, limit).map(loadRecord));
      const [found, all] = [rows.length, index.count].map((count) => count.toLocaleString("en"));
      status = `${found} of ${all} stored answers ${rows.length === 1 ? "matches" : "match"}.`;
    } catch (error) {
      status = `Nothing is shown: ${error.message}.`;
    }
    if (turn !== drawing) return;
    drawControls(filters, passes);
    byId("replies").replaceChildren(...records.map(card));
    [...document.querySelectorAll("dd.prompt")].filter((each) => each.offsetHeight > LONGEST_PROMPT).forEach(foldStart);
    byId("status").textContent = status;
    byId("clear").hidden = !location.hash;
    byId("more").hidden = records.length === rows.length;
    byId("more").onclick = async () => {
      await draw(limit + PAGE_SIZE);
      byId("replies").children[limit]?.focus();
    };
  }

  window.receivePart = (start, packed) => arrivals.get(start)(packed);
  followTheme();
  addEventListener("storage", followTheme);
  darkSystem.addEventListener("change", followTheme);
  addEventListener("DOMContentLoaded", async () => {
    // Only a page of this book is a way back.
    const from = new URLSearchParams(location.search).get("from") ?? "";
    if (/^(notebooks|book)\/[\w-]+(\.html)?([?#]|$)/.test(from)) {
      Object.assign(byId("back"), { href: `../${from}`, textContent: "← Back to the figure" });
    }
    byId("choose").open = innerWidth > 540;
    index = await unpack(byId("index").textContent);
    byId("clear").onclick = () => (location.hash = "");
    addEventListener("hashchange", async () => {
      lastChanged = null;
      await draw(PAGE_SIZE);
      // The button or link that was used has gone.
      if (!document.activeElement.matches("select")) byId("status").focus();
    });
    draw(PAGE_SIZE);
  });
})();
