// A figure's menus, sliders and buttons. They are the page's, not Vega's, so they outlive a redraw.
(() => {
  "use strict";
  const READER = "you";
  const HEADER_HEIGHT = 90; // Pixels, with room for the control's label.
  const SKIPPED = "no answer";

  function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  function control({ name, value, bind }) {
    const title = (tag) => element(tag, { className: "vega-bind-name" }, (bind.name ?? name).trim());
    const words = (place) => `${(bind.labels ?? bind.options)[place]}`;
    if (bind.input === "radio") {
      const buttons = bind.options.map((option, place) => {
        const button = { type: "radio", name, value: `${option}`, checked: option === value };
        return element("label", {}, element("input", button), words(place));
      });
      return element("fieldset", { className: "vega-bind" }, title("legend"), ...buttons);
    }
    const label = (...parts) => element("label", { className: "vega-bind" }, title("span"), ...parts);
    if (bind.input === "select") {
      const options = bind.options.map((option, place) =>
        new Option(words(place), `${option}`, false, option === value));
      return label(element("select", { name }, ...options));
    }
    if (bind.input === "range") {
      const { min = 0, max = 100, step = "any" } = bind;
      const slider = element("input", { type: "range", name, min, max, step, value });
      const reading = element("span", { className: "sr-reading", ariaHidden: "true" });
      return label(element("span", {}, slider, reading));
    }
    const state = bind.input === "checkbox" ? { checked: Boolean(value) } : { value: value ?? "" };
    return label(element("input", { type: bind.input, name, ...state }));
  }

  function typed({ value, bind }, text) {
    if (bind.options) return bind.options.find((option) => `${option}` === text) ?? value;
    if (bind.input === "checkbox") return text === "true";
    return ["range", "number"].includes(bind.input) ? Number(text) : text;
  }

  // The reader's own answer stays in this tab. In the address, it would answer for whoever got the link.
  function askReader(figure, question, show) {
    const key = `${location.pathname}#${figure.id}`;
    const buttons = [...question.querySelectorAll("input")];
    const result = [...figure.closest("section").querySelectorAll(".sr-reveal details")]
      .find((fold) => figure.compareDocumentPosition(fold) & Node.DOCUMENT_POSITION_FOLLOWING);
    function answer(text) {
      for (const button of buttons) button.checked = button.value === text;
      if (text && result) result.open = true;
      try {
        sessionStorage.setItem(key, text);
      } catch {} // A browser that blocks storage forgets the answer on leaving.
      show(text);
    }
    question.addEventListener("input", ({ target }) => answer(target.value));
    result?.addEventListener("toggle", () => buttons.some((button) => button.checked) || answer(SKIPPED));
    let earlier = "";
    try {
      earlier = sessionStorage.getItem(key) ?? "";
    } catch {}
    answer(earlier);
  }

  // Puts the controls of `parameters` above the chart, and calls `show` with their values by name.
  function addControls(figure, parameters, show) {
    if (!parameters.length) return;
    const form = element("form", { className: "vega-bindings", autocomplete: "off" });
    const [reader] = parameters.filter(({ name }) => name === READER);
    const shared = parameters.filter((each) => each !== reader);
    form.append(...shared.map(control));
    form.onsubmit = (event) => event.preventDefault();
    figure.prepend(form);
    // Tabbing brings only the control into view. A pointer's control must not move beneath it.
    form.addEventListener("keyup", ({ key, target }) => {
      const below = figure.querySelector(".sr-chart").getBoundingClientRect().bottom - innerHeight;
      const spare = target.getBoundingClientRect().top - HEADER_HEIGHT;
      if (key === "Tab" && below > 0 && spare > 0) scrollBy({ top: Math.min(below, spare), behavior: "instant" });
    });
    let values = {};
    const change = (some) => show((values = { ...values, ...some }));
    subrationalAddress.controls(figure.id, form, (texts) => {
      for (const reading of form.querySelectorAll(".sr-reading")) {
        reading.textContent = reading.previousSibling.value;
      }
      change(Object.fromEntries(shared.map((each) => [each.name, typed(each, texts[each.name])])));
    });
    if (!reader) return;
    const question = form.insertBefore(control(reader), form.firstChild);
    askReader(figure, question, (text) => change({ [READER]: text === SKIPPED ? text : typed(reader, text) }));
  }

  window.subrationalCharts = { ...window.subrationalCharts, element, addControls };
})();
