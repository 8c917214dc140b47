// Draws each figure from its Vega-Lite spec, in the view that the address names.
(() => {
  "use strict";
  // A chart that would have to shrink further than this scrolls instead.
  const SMALLEST_SCALE = 0.8;

  // One thing is drawn at a time, so that a redraw and a control cannot cross.
  let queue = Promise.resolve();
  function enqueue(figure, work) {
    figure.jobs = (figure.jobs ?? 0) + 1;
    delete figure.dataset.drawn;
    queue = queue.then(work).catch((error) => console.error(figure.id, error)).then(() => {
      if (--figure.jobs === 0) figure.dataset.drawn = figure.theme;
    });
  }

  // Returns what draws the figure afresh.
  function setUp(figure) {
    const { addControls, addPoints, fit } = subrationalCharts;
    const holder = figure.querySelector(".sr-chart");
    const spec = JSON.parse(figure.querySelector("script").textContent);
    // The specs are marked as version 5 for JupyterLab; the bundle reads them alike.
    delete spec.$schema;
    const bound = (spec.params ?? []).filter((each) => each.bind?.input && !each.select);
    const showPoints = addPoints(figure, spec);
    let chosen = {};

    function settle() {
      const svg = holder.querySelector("svg");
      svg.style.minWidth = `${SMALLEST_SCALE * svg.getAttribute("width")}px`;
      // The table of values says what a screen reader would otherwise hear mark by mark.
      holder.role = "img";
      showPoints();
    }

    async function update() {
      const { view } = figure.drawn;
      const changed = Object.entries(chosen).filter(([name, value]) => view.signal(name) !== value);
      if (!changed.length) return;
      for (const [name, value] of changed) view.signal(name, value);
      await view.resize().runAsync();
      settle();
    }

    async function render(fitted) {
      const copy = structuredClone(fitted);
      for (const parameter of (copy.params ?? []).filter(({ name }) => name in chosen)) {
        parameter.value = chosen[parameter.name];
        delete parameter.bind;
      }
      figure.drawn?.finalize();
      const tooltip = { theme: figure.theme };
      const options = { mode: "vega-lite", renderer: "svg", actions: false, tooltip };
      figure.drawn = await vegaEmbed(holder, copy, options);
      return { view: figure.drawn.view, width: Number(holder.querySelector("svg").getAttribute("width")) };
    }

    addControls(figure, bound, (values) => {
      chosen = values;
      if (figure.drawn) enqueue(figure, update);
    });
    return async () => {
      figure.theme = document.documentElement.dataset.theme;
      await fit(spec, figure.clientWidth || figure.closest("article").clientWidth, render);
      settle();
    };
  }

  // Charts above a linked place push it down as they appear. A reader who has moved on is left alone.
  function returnToAnchor() {
    let moved = false;
    for (const kind of ["wheel", "pointerdown", "keydown"]) {
      addEventListener(kind, () => (moved = true), { once: true, passive: true });
    }
    const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    const loaded = new Promise((done) => addEventListener("pageshow", () => setTimeout(done), { once: true }));
    Promise.all([queue, loaded]).then(() => {
      if (moved || (cameBack && subrationalAddress.returnToLink())) return;
      document.getElementById(location.hash.slice(1))?.scrollIntoView({ behavior: "instant" });
    });
  }

  document.addEventListener("DOMContentLoaded", () => {
    const figures = [...document.querySelectorAll(".sr-figure")].map((each) => [each, setUp(each)]);
    let drawnFor = "";
    function drawAll() {
      const look = `${document.documentElement.dataset.theme} ${window.innerWidth}`;
      if (look !== drawnFor) figures.forEach(([figure, draw]) => enqueue(figure, draw));
      drawnFor = look;
    }
    drawAll();
    returnToAnchor();
    new MutationObserver(drawAll).observe(document.documentElement, {
      attributeFilter: ["data-theme"],
    });
    let timer;
    window.addEventListener("resize", () => {
      clearTimeout(timer);
      timer = setTimeout(drawAll, 250);
    });
  });
})();
