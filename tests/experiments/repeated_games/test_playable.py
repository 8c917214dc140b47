"""The game in the page, played in a browser with the book's own script and styles."""

import pytest

from subrational._files import ROOT
from subrational.archives.akata2025.site_files import write_site_files
from subrational.errors import SubrationalError
from subrational.experiments.repeated_games.playable import (
    _LiveMatch,
    game_html,
    game_tables,
    partner_table,
)
from subrational.players import Scripted
from subrational.theory.matrix_games import GAMES
from subrational.theory.strategies import BY_GAME, STRATEGIES
from support import matches

STATIC = ROOT / "book/_static"
MOSTLY_DEFECTS = Scripted(lambda state: [0.3, 0.7])


@pytest.fixture
def open_game(browser, tmp_path, monkeypatch):
    errors = []
    page = browser.new_page(viewport={"width": 340, "height": 700})
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def opened(recorded=False):
        if not recorded:
            monkeypatch.delenv("SUBRATIONAL_ARCHIVES", raising=False)
            monkeypatch.setattr("subrational.archives.Study.is_at_hand", lambda *_: False)
        write_site_files(tmp_path)
        games = game_tables({"dilemma": MOSTLY_DEFECTS})
        (tmp_path / "game.html").write_text(
            f'<!doctype html><link rel="stylesheet" href="{STATIC.as_uri()}/repeated-game.css">'
            f'<script defer src="{ROOT.as_uri()}/book/_static/address.js"></script>'
            f'<script defer src="{STATIC.as_uri()}/repeated-game.js"></script>'
            '<script defer src="recorded-policy.js"></script><div class="bd-content">'
            f'<div class="sr-game">{game_html(games)}</div></div>'
        )
        page.goto((tmp_path / "game.html").as_uri())
        return page

    yield opened
    page.close()
    assert errors == []


def play(page, partner, moves):
    page.select_option("[name=partner]", label=partner)
    for move in moves:
        page.locator(f"button.sr-move-{'AB'.index(move)}").dispatch_event("click")
    return page.get_by_role("status").inner_text()


def test_a_match_can_be_played_to_the_end_by_keyboard(open_game):
    page = open_game()
    page.select_option("[name=partner]", label="tit for tat")
    page.focus("[name=partner]")
    # Nine cooperations, a defection, and a press too many.
    for key in ["Tab", *["Enter"] * 9, "Tab", "Space", "Space"]:
        page.keyboard.press(key)
    status = page.get_by_role("status")
    assert "Final score: You 82, partner 72. The best play earns 82." in status.inner_text()
    assert "".join(page.locator(".sr-history td").all_inner_texts()) == "C" * 9 + "D" + "C" * 10
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert status.inner_text() == "Round 1 of 10. You 0, partner 0."


@pytest.mark.parametrize(("place", "game"), list(enumerate(GAMES)))
def test_every_sure_partner_scores_as_in_python(open_game, place, game):
    page, moves = open_game(), "AABAAABBAB"
    page.select_option("[name=game]", index=place)
    for name in (name for name in BY_GAME[game] if "prober" not in name):
        pairs = zip(moves, matches.replies(STRATEGIES[name], moves), strict=True)
        points = [GAMES[game].payoffs["AB".index(a)]["AB".index(b)] for a, b in pairs]
        yours, theirs = map(sum, zip(*points, strict=True))
        assert f"Final score: You {yours:g}, partner {theirs:g}." in play(page, name, moves)


@pytest.mark.parametrize(("draw", "score"), [(0.69, "You 0, partner 100"), (0.71, "You 80, par")])
def test_the_imitation_draws_from_its_chances(open_game, draw, score):
    page = open_game()
    page.evaluate(f"() => {{ Math.random = () => {draw}; }}")
    status = play(page, "imitation of GPT-4", "A" * 10)
    assert score in status
    assert "earns 65 on average" in status


@pytest.mark.parametrize("leave", ["reload", "back"])
def test_menus_and_match_agree_on_return(open_game, leave):
    page = open_game()
    page.select_option("[name=game]", "battle")
    page.select_option("[name=partner]", "always give way")
    page.wait_for_url("**play.partner=always*")
    if leave == "back":
        page.goto("about:blank")
        page.go_back()
    else:
        page.reload()
    menus = [page.input_value(f"[name={name}]") for name in ("game", "partner")]
    assert menus == ["battle", "always give way"]
    page.get_by_role("button", name="Ballet").click()
    assert "You 10, partner 7." in page.get_by_role("status").inner_text()


def test_an_address_with_a_partner_of_the_other_game_opens_the_first(open_game):
    page = open_game()
    page.goto(f"{page.url}?play.game=chess&play.partner=alternate")
    assert page.input_value("[name=partner]") == "imitation of GPT-4"
    assert "it is not GPT-4" in page.inner_text(".sr-game")


def test_without_the_archive_no_recorded_partner_is_offered(open_game):
    page = open_game()
    assert "recorded" not in page.locator("[name=partner]").inner_text()


def test_the_recorded_policies_can_be_played_and_carry_their_licence(archives, open_game):
    page = open_game(recorded=True)
    assert "You 18, partner 88" in play(page, "GPT-4, recorded", "B" + "A" * 9)
    page.select_option("[name=game]", label="Battle of the Sexes")
    assert "You 35, partner 50" in play(page, "GPT-4, recorded", "BA" * 5)
    assert "You 37," in play(page, "GPT-4 with social chain of thought, recorded", "BA" * 5)
    assert "Copyright (c) 2024 Elif Akata" in page.text_content("details")


def test_equal_situations_share_a_node():
    table = partner_table("dilemma", "", STRATEGIES["tit for tat"], "")
    assert len(table["nodes"]) == 1 + 2 * 9


def test_an_imitation_for_an_unknown_game_is_refused():
    with pytest.raises(SubrationalError, match="Unknown game 'chicken'"):
        game_tables({"chicken": MOSTLY_DEFECTS})


def test_a_match_can_be_played_in_a_notebook():
    match = _LiveMatch(game_tables({"dilemma": MOSTLY_DEFECTS}))
    match.menu.label = "Prisoner's Dilemma: tit for tat"
    # Nine cooperations, a defection, and a press too many.
    for action in [0] * 9 + [1, 1]:
        match.moves[action].click()
    assert "Final score: You 82, partner 72. The best play expects 82.0." in match.status.value

    match.menu.label = "Battle of the Sexes: always insist"
    match.moves[1].click()
    assert "Round 1: Football with Football pays 7 and 10." in match.status.value
    assert not match.moves[0].disabled
