// The reader's own card. The answers stay in this tab: they enter no address and no request.
(() => {
  "use strict";
  const holder = document.getElementById("readers-card");
  if (!holder) return;
  const questions = JSON.parse(holder.querySelector("script").textContent);
  const form = holder.querySelector("form");
  const result = holder.querySelector(".sr-own-result");
  const KEY = "subrational-readers-card";
  const FEWEST_SHARED = 2;

  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const mean = (numbers) => sum(numbers) / numbers.length;
  const percent = (share) => `${Math.round(100 * share)}%`;

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function table(header, rows) {
    const line = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
    const body = element("tbody", ...rows.map((row) => line("td", row)));
    return element("table", element("thead", line("th", header)), body);
  }

  // 1 less the card's distance between the reader's one answer and a player's answers.
  function agreement({ question, action }, shares) {
    if (question.options) return shares[action];
    return 1 - sum(shares.map((share, amount) => share * Math.abs(amount - action))) / question.most;
  }

  function among({ question, action }) {
    const same = percent(question.people[action]);
    if (question.options) return `${same} chose as you did`;
    const less = percent(sum(question.people.slice(0, action)));
    return `${less} named less, ${same} the same and ${percent(sum(question.people.slice(action + 1)))} more`;
  }

  function resemblances(answers) {
    const names = new Set(answers.flatMap(({ question }) => Object.keys(question.models)));
    const all = [...names].map((name) => {
      const shared = answers.filter(({ question }) => name in question.models);
      const to = (shares) => mean(shared.map((each) => agreement(each, shares(each.question))));
      const [model, people] = [to((q) => q.models[name]), to((q) => q.people)];
      return { name, shared: shared.length, model, people };
    });
    return all.sort((a, b) => b.model - a.model);
  }

  // Agreements on different questions do not compare, so only models that met them all are ranked.
  function aboutModels(answers) {
    const all = resemblances(answers);
    const ranked = all.filter((each) => each.shared === answers.length);
    const rest = all.filter((each) => each.shared >= FEWEST_SHARED && each.shared < answers.length);
    const [best] = ranked;
    const others = element(
      "details",
      element("summary", "Models that met only some of your questions"),
      table(
        ["Model", "Shared questions", "Agreement with it", "With a person"],
        rest.map((each) => [each.name, each.shared, percent(each.model), percent(each.people)]),
      ),
    );
    return [
      element(
        "p",
        "Of the models that met all your questions, you most resemble ",
        element("b", best.name),
        `. You agree with it ${percent(best.model)}, and with a real person ${percent(best.people)}.`,
      ),
      table(["Model", "Agreement"], ranked.map((each) => [each.name, percent(each.model)])),
      ...(rest.length ? [others] : []),
    ];
  }

  // An amount that cannot be given says so beside its box.
  function check() {
    for (const box of form.querySelectorAll("[type=number]")) {
      box.ariaInvalid = `${!box.validity.valid}`;
      box.closest("fieldset").querySelector(".sr-own-problem").textContent = box.validity.valid
        ? ""
        : `Give a whole number from 0 to ${box.max}. Until then this answer is left out.`;
    }
  }

  function show() {
    const answers = questions
      .map((question, n) => ({ question, n, field: form.elements[`q${n}`] }))
      .filter(({ field }) => field.value !== "" && (field.validity?.valid ?? true))
      .map((each) => ({ ...each, action: Number(each.field.value) }));
    if (!answers.length) {
      result.replaceChildren(element("p", "Answer at least one question first."));
      return;
    }
    const withPeople = mean(answers.map((each) => agreement(each, each.question.people)));
    const typical = (player) =>
      mean(answers.map(({ question }) =>
        sum(question[player].map((share, action) => share * agreement({ question, action }, question.people)))));
    const rows = answers.map((each) => {
      const { question, action, n } = each;
      const link = Object.assign(element("a", `${n + 1}. ${question.title}`), { href: question.link });
      return [link, question.chosen?.[action] ?? `$${action}`, among(each)];
    });
    result.replaceChildren(
      element("h2", "You among real people"),
      element(
        "p",
        `Over ${answers.length} of ${questions.length} questions, you agree with a real person ` +
          `${percent(withPeople)}. People agree with each other ${percent(typical("people"))}, and ` +
          `random answers agree with them ${percent(typical("random"))}.`,
      ),
      table(["Question", "You", "Real people"], rows),
      element("h2", "You among the models"),
      ...aboutModels(answers),
    );
  }

  // A browser may forbid storage. The page then works until it is left.
  function stored(use) {
    try {
      return use(sessionStorage);
    } catch {
      return null;
    }
  }

  function update() {
    const answers = Object.fromEntries(new FormData(form));
    stored((tab) => tab.setItem(KEY, JSON.stringify({ answers, shown: result.hasChildNodes() })));
  }

  function changed() {
    check();
    if (result.hasChildNodes()) show();
    update();
  }

  form.addEventListener("input", changed);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("click", ({ target }) => {
    if (target.name === "skip") {
      for (const input of target.closest("fieldset").querySelectorAll("input")) {
        if (input.type === "radio") input.checked = false;
        else input.value = "";
      }
      changed();
    } else if (target.name === "show") {
      show();
      update();
      result.focus();
    }
  });
  form.addEventListener("reset", () => {
    result.replaceChildren();
    setTimeout(check); // The boxes are emptied only after this event.
    stored((tab) => tab.removeItem(KEY));
  });

  const before = stored((tab) => JSON.parse(tab.getItem(KEY)));
  for (const [name, value] of Object.entries(before?.answers ?? {})) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  check();
  if (before?.shown) show();
})();
