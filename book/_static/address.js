// Keeps the state of figures and filters in the page's address: page.html?NAME.CONTROL=VALUE#NAME.
// The address is the only copy, so Back, reload and a shared link all show the same view.
(() => {
  "use strict";
  const followers = [];

  const isNumber = (text) => text.trim() !== "" && Number.isFinite(+text);

  function valuesOf(name, query) {
    const own = [...query].filter(([key]) => key.startsWith(`${name}.`));
    return Object.fromEntries(own.map(([key, value]) => [key.slice(name.length + 1), value]));
  }

  // Safari refuses more than a hundred changes of address in ten seconds, as a slider would make.
  let pending = null;
  let anchor = "";
  let resting = false;
  const query = () => pending ?? new URLSearchParams(location.search);
  const address = (search, hash) => `${location.pathname}${`${search}` ? `?${search}` : ""}${hash}`;

  function flush() {
    if (pending) history.replaceState(null, "", address(pending, anchor));
    pending = null;
  }

  function write(search) {
    pending = search;
    if (resting) return;
    flush();
    resting = true;
    setTimeout(() => {
      resting = false;
      if (pending) write(pending);
    }, 120);
  }

  // Calls `show(values)` now, and whenever the values under `name` change. All values are text.
  // `set({control: value})` changes some of them, and null removes one.
  function follow(name, show) {
    let shown;
    const get = () => valuesOf(name, query());
    function update() {
      const values = get();
      if (JSON.stringify(values) === shown) return;
      shown = JSON.stringify(values);
      show(values);
    }
    function set(changes) {
      const search = query();
      for (const [control, value] of Object.entries(changes)) {
        if (value === null) search.delete(`${name}.${control}`);
        else search.set(`${name}.${control}`, value);
      }
      anchor = document.getElementById(name) ? `#${name}` : location.hash;
      write(search);
      update();
    }
    followers.push(update);
    update();
    return { get, set };
  }

  // The same for the named menus, boxes, sliders and radio buttons inside `holder`. `show` gets
  // every control's value. A value that a control does not offer leaves it at its default.
  function controls(name, holder, show) {
    const all = [...holder.querySelectorAll("input[name], select[name]")];
    const read = (control) => (control.type === "checkbox" ? `${control.checked}` : control.value);
    function current() {
      const unanswered = all.map((control) => [control.name, ""]);
      const live = all.filter((control) => control.type !== "radio" || control.checked);
      return Object.fromEntries([...unanswered, ...live.map((each) => [each.name, read(each)])]);
    }
    function offered(control, value) {
      if (value === undefined) return undefined;
      if (control.type === "range") return isNumber(value) ? value : undefined;
      const options = control.type === "radio"
        ? all.filter((each) => each.name === control.name)
        : control.options;
      if (!options) return value;
      const values = [...options].map((option) => option.value);
      // Python writes 1.0 for what a script writes as 1.
      const equal = (other) => isNumber(value) && isNumber(other) && +other === +value;
      return values.includes(value) ? value : values.find(equal);
    }
    // Otherwise the browser restores what a control showed before, and nothing else.
    for (const control of all) control.setAttribute("autocomplete", "off");
    const defaults = current();
    const state = follow(name, (values) => {
      for (const control of all) {
        const value = offered(control, values[control.name]) ?? defaults[control.name];
        if (control.type === "radio") control.checked = control.value === value;
        else if (control.type === "checkbox") control.checked = value === "true";
        else if (control.value !== value) control.value = value;
      }
      show(current());
    });
    holder.addEventListener("input", ({ target }) => {
      if (!all.includes(target)) return;
      state.set({ [target.name]: read(target) === defaults[target.name] ? null : read(target) });
    });
    return state;
  }

  // This page as it stands, at the anchor `name`.
  const here = (name) => address(query(), `#${name}`);

  // Before leaving from `name`, so that Back returns there.
  const mark = (name) => history.replaceState(null, "", here(name));

  // The address's anchor is the control last moved. Back belongs at the link that was followed, so
  // that link and the open folds are kept with this step of the history.
  const inProse = (kind) => [...document.querySelectorAll(`article ${kind}:not(.sr-figure *)`)];
  function notePlace(link) {
    const left = inProse("a").indexOf(link);
    if (left >= 0) history.replaceState({ left, folds: inProse("details").map((fold) => fold.open) }, "");
  }

  // Says whether there was a link to return to.
  function returnToLink() {
    const link = inProse("a")[history.state?.left];
    if (!link) return false;
    inProse("details").forEach((fold, place) => (fold.open = history.state.folds[place]));
    link.scrollIntoView({ block: "center", behavior: "instant" });
    link.focus({ preventScroll: true });
    return true;
  }

  // A link to a view on this page sets that figure alone, and does not load the page again.
  addEventListener("click", (event) => {
    const link = event.target.closest?.('a[href^="?"]');
    if (event.target.closest?.("a")) {
      flush();
      notePlace(event.target.closest("a"));
    }
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const name = link.hash.slice(1);
    const others = [...query()].filter(([key]) => !key.startsWith(`${name}.`));
    const search = new URLSearchParams([...others, ...new URLSearchParams(link.search)]);
    history.pushState(null, "", address(search, link.hash));
    followers.forEach((update) => update());
    const target = document.getElementById(name);
    target?.scrollIntoView();
    target?.focus({ preventScroll: true });
  }, true);
  addEventListener("beforeunload", flush);
  addEventListener("popstate", () => {
    pending = null;
    followers.forEach((update) => update());
    setTimeout(returnToLink); // After the browser's own scrolling.
  });

  window.subrationalAddress = { follow, controls, here, mark, returnToLink };
})();
