// Ten rounds of a repeated game. Partners are tables from playable.py.
(() => {
  "use strict";

  function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }
  const heading = (text, scope) => element("th", { scope }, text);
  const options = (names) => names.map((name) => new Option(name, name));
  const named = (choices, name) => choices.find((each) => each.name === name) ?? choices[0];

  function payoffTable(game) {
    const rows = game.yours.map((label, action) =>
      element(
        "tr", {}, heading(`You: ${label}`, "row"),
        ...game.payoffs[action].map(([yours, theirs]) =>
          element("td", {}, element("b", {}, yours), `, ${theirs}`)),
      ));
    const columns = game.theirs.map((label) => heading(`Partner: ${label}`, "col"));
    return [
      element("caption", {}, "Points each round: ", element("b", {}, "yours"), ", your partner's"),
      element("tbody", {}, element("tr", {}, element("td"), ...columns), ...rows),
    ];
  }

  // One column a round, each move shown by its initial.
  function historyTable(game, rounds, played) {
    const cells = (cell) =>
      Array.from({ length: rounds }, (_, round) =>
        played[round] ? cell(played[round]) : element("td"));
    const move = (label) =>
      element(
        "td", { className: `sr-move-${game.yours.indexOf(label)}` },
        element("abbr", { title: label }, label[0]),
      );
    const numbers = Array.from({ length: rounds }, (_, round) => heading(round + 1, "col"));
    return element(
      "tbody", {},
      element("tr", {}, heading("Round", "row"), ...numbers),
      element("tr", {}, heading("You", "row"), ...cells(([own]) => move(game.yours[own]))),
      element("tr", {}, heading("Partner", "row"), ...cells(([, reply]) => move(game.theirs[reply]))),
    );
  }

  function setUp(holder) {
    const { rounds, games: byName } = JSON.parse(holder.dataset.repeatedGame);
    const recorded = window.subrationalRecordedPolicy ?? { notice: "", partners: {} };
    const games = Object.entries(byName).map(([name, game]) => ({
      ...game, name, partners: [...(recorded.partners[name] ?? []), ...game.partners],
    }));

    const menu = (name, ...children) => element("select", { name, autocomplete: "off" }, ...children);
    const gameMenu = menu("game", ...games.map((g) => new Option(g.title, g.name)));
    const partnerMenu = menu("partner");
    const about = element("p", { className: "sr-game-note" });
    const payoffs = element("table", { className: "sr-payoffs" });
    const history = element("table", { className: "sr-history", ariaLabel: "Moves so far" });
    const status = element("p", { role: "status" });
    const moves = [0, 1].map((action) =>
      element("button", { type: "button", className: `sr-move-${action}`, onclick: () => step(action) }));
    const again = element("button", { type: "button", onclick: () => { start(); moves[0].focus(); } }, "Start again");
    const credit = recorded.notice
      ? element(
          "details", { className: "sr-game-note" },
          element("summary", {}, "The recorded policies are from github.com/eliaka/repeatedgames (MIT licence)"),
          element("p", {}, recorded.notice),
        )
      : "";

    let game, partner, node, played;

    // The address sets the menus and the match alike, so they agree after Back.
    function choose(values) {
      const chosen = named(games, values.game);
      if (chosen !== game) partnerMenu.replaceChildren(...options(chosen.partners.map((p) => p.name)));
      game = chosen;
      partner = named(game.partners, values.partner);
      gameMenu.value = game.name;
      partnerMenu.value = partner.name;
      payoffs.replaceChildren(...payoffTable(game));
      moves.forEach((button, action) => { button.textContent = game.yours[action]; });
      start();
    }

    function start() {
      about.textContent = partner.about;
      node = partner.nodes.at(-1);
      played = [];
      show();
    }

    function step(action) {
      if (played.length === rounds) return;
      const [chance, ...following] = node;
      const reply = Math.random() < chance ? 1 : 0;
      node = partner.nodes[following[2 * action + reply]];
      played.push([action, reply]);
      show();
    }

    function show() {
      const over = played.length === rounds;
      const total = (seat) => played.reduce((sum, [a, b]) => sum + game.payoffs[a][b][seat], 0);
      const random = partner.nodes.some(([chance]) => chance > 0 && chance < 1);
      const last = played.length ? `Your partner chose ${game.theirs[played.at(-1)[1]]}. ` : "";
      const score = `You ${total(0)}, partner ${total(1)}.`;
      status.textContent = over
        ? `${last}Final score: ${score} The best play earns ${partner.best}${random ? " on average" : ""}.`
        : `${last}Round ${played.length + 1} of ${rounds}. ${score}`;
      history.replaceChildren(historyTable(game, rounds, played));
      // Not `disabled`: that would drop the keyboard's place on the page.
      for (const button of moves) button.ariaDisabled = String(over);
    }

    const state = subrationalAddress.follow("play", choose);
    gameMenu.onchange = () => state.set({ game: gameMenu.value, partner: null });
    partnerMenu.onchange = () => state.set({ partner: partnerMenu.value });
    holder.replaceChildren(
      element(
        "div", { className: "sr-game-row" },
        element("label", {}, "Game ", gameMenu), element("label", {}, "Partner ", partnerMenu),
      ),
      about, payoffs, element("div", { className: "sr-game-row" }, ...moves, again),
      history, status, credit,
    );
  }

  document.addEventListener("DOMContentLoaded", () => {
    document.querySelectorAll("[data-repeated-game]").forEach(setUp);
  });
})();
