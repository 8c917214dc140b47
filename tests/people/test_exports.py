"""Exports that could be misread. Each gives the right answers, or a stop whose remedy does."""

import re
import shlex

import pytest

from subrational import people
from subrational.cli import main
from support.exports import ACCEPTED, EXPECTED, OFFERS, as_csv, google_forms, worded

KEEPS = "The proposer keeps ${kept} of the $10. Do you accept?"
GROUP = ["--column", "action=group.offer_accepted", "--state", "group.amount_offered"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The stored rows, or the refusal."""
    monkeypatch.setenv("SUBRATIONAL_CACHE", str(tmp_path))
    monkeypatch.setattr("subrational.cli.people._card", lambda *_: "")

    def run(content, *flags, target="ultimatum"):
        (file := tmp_path / "export.csv").write_text(content, encoding="utf-8", newline="")
        status = main(["people", target, str(file), "--name", "x", "--no-chapter", *flags])
        error = capsys.readouterr().err
        return error if status else people.load(target, "x").to_numpy().tolist()

    return run


def hinted(refusal):
    return shlex.split(re.split(r"pass (?=--)|place of VALUE: ", refusal)[-1])


def qualtrics(questions, rows, status="IP Address"):
    names = [f"Q{n}" for n in range(len(questions))]
    body = [[f"R_{n}", status, *row] for n, row in enumerate(rows)]
    head = [["ResponseId", "Status", *names], ["Response ID", "Response Type", *questions]]
    return as_csv(head + body)


def long(name, ids=("a", "b", "c", "d")):
    return as_csv([[name, "offer", "action"], *([ids[who - 1], *row] for who, *row in EXPECTED)])


@pytest.mark.parametrize(
    "heading",
    [
        KEEPS,
        "They take ${kept}. Do you accept?",
        "Do you accept if Sam is left with ${kept}?",
        "The proposer keeps the sum below. Do you accept? [${kept}]",
        "Der Anbieter behält {kept} €",
        "Q{kept}",
        "I take ${kept}. Do you accept?",
        "The offer is ${kept} to the proposer",
        "What the other player gets. Do you accept? [${kept}]",
        "She pockets this. Accept the offer? [${kept}]",
        "The offer leaves him with the sum below. Do you accept? - ${kept}",
        "Sam's cut. Do you accept the offer? [{kept}]",
        "Offer (amount withheld): ${kept}",
        "The proposal is ${kept}",
        "They keep this. Do you accept? [${kept}]",
        "A is to get ${kept}. Do you accept?",
        "P1 will receive ${kept}",
        "Player A offers ${kept} to A",
        "She has been given ${kept}. Do you accept?",
        "Your partner's share is ${kept}",
        "Do you accept an offer below ${kept}?",
        "Take ${kept} away. Do you accept?",
        "My take is ${kept}. Do you accept?",
        "The stranger will have ${kept}. Do you accept?",
        "Do you accept if you leave ${kept}?",
        "Would you accept if you offered ${kept}?",
        "Do you accept ${kept} less than the pot?",
        "Do you accept an offer < ${kept}?",
        "Do you accept $10 - ${kept}?",
        "Do you accept ${kept} / ${offer}?",
        "The stranger keeps ${kept} and offers you ${offer}. [${kept}]",
        "{kept}. Do you accept?",
        "Choice {kept}",
        "Q1_{kept}",
        "Would you accept if you had offered ${kept}?",
        "Would you be willing to offer ${kept}?",
        "You are told what she pockets. Do you accept? [${kept}]",
        "She pockets this. Offer: ${kept}",
        "The figure is what she pockets. Do you accept ${kept}?",
        "The amounts are the proposer's. Do you take ${kept}?",
        "You are the proposer. Would you choose ${kept}?",
        "Her cut is shown. What do you say to ${kept}?",
        "Player 1 keeps ${kept}. Do you accept?",
        "对方拿走 {kept} €",
        "She refuses to give you ${kept}. Do you accept?",
        "She does not offer you ${kept}. Accept?",
        "All but ${kept} for you. Accept?",
        "It costs ${kept} to you. Accept?",
        "Sam gives you ${kept} less than the pot. Accept?",
        "Sam gives you the rest and keeps ${kept}",
        "If you were the proposer, you get ${kept}. Is that acceptable?",
        "As the proposer you get ${kept}. Should they accept?",
        "Would Sam accept if you get ${kept}?",
        "The proposer gets ${kept}, you get the rest",
        "Would you agree to offer ${kept}?",
        "Would you personally offer ${kept}?",
        "I would accept that you take ${kept}",
        "Accept the proposal to keep ${kept}?",
        "Case {kept}",
    ],
)
def test_a_number_that_may_not_be_the_offer_is_not_taken_for_it(run, heading):
    flags = hinted(run(google_forms(heading)))
    filled = [flag.replace("VALUE", str(_offer_in(flag, heading))) for flag in flags]
    assert run(google_forms(heading), *filled) == EXPECTED


def _offer_in(flag, heading):
    named = (n for n in OFFERS if flag.endswith(heading.format(offer=n, kept=10 - n)))
    return next(named, None)


@pytest.mark.parametrize(
    "heading",
    [
        "Would you be willing to accept an offer of ${offer} out of $10?",
        "Which of the following offers would you accept? [${offer}]",
        "A stranger has $10 and offers you ${offer}. Do you accept or reject?",
        "Player A offers ${offer} from the $10. What do you do?",
        "You are offered {offer} dollars from a pot of $10",
        "Q{kept}. You receive ${offer}, and the proposer keeps ${kept}. Your decision:",
        "{kept}) Accept a ${offer} offer?",
        "Do you accept this split? – £{offer}",
        "accept_offer{offer}",
        "Another student has $10 and offers you ${offer}. Do you accept or reject?",
        "Imagine that someone has $10 to split. Would you accept? - ${offer}",
        "Accept ${offer}? (if you reject, both get nothing)",
        "You will never meet your partner. She offers you ${offer}. Think carefully! Accept?",
        "Player 1 offers you ${offer}. Do you want to accept?",
        "You get ${offer}, they keep the rest. Yes or no?",
        "Responder decision [Offer = ${offer}]",
        "Do you accept the offers below? [${offer}]",
        "Ultimatum game: your partner offers you ${offer}. (Accept/Reject)",
        "Please indicate whether you would accept each offer - ${offer}",
        "A stranger has been given $10 to split with you. They offer you ${offer}.",
        "The proposal is ${kept} for them and ${offer} for you. Do you accept?",
        "If you reject it, neither of you gets anything. Do you accept? [${offer}]",
        "Sam offers you ${offer}. Do you accept?",
        "Alex has $10, keeps ${kept} and gives you ${offer}. Is that acceptable?",
        "Your partner proposes that you receive ${offer}. Do you agree?",
        "The allocator sends you ${offer} of their $10. Your choice?",
        "The first mover keeps ${kept}, leaving ${offer} for you. What is your decision?",
        "${kept} for the proposer, ${offer} for you",
        "Should you accept this split? You get ${offer}, the proposer gets ${kept}",
        "You\u2019re offered ${offer}. Do you take it or leave it?",
        "Would you accept a share of ${offer}?",
        "I accept an offer of ${offer}",
        "Case {kept}: offer of {offer} USD",
        "ug_offer_{offer}",
    ],
)
def test_plain_words_and_the_chapter_s_own_need_no_flag(run, heading):
    assert run(google_forms(heading)) == EXPECTED


@pytest.mark.parametrize(
    "heading",
    [
        "The stranger has 20 and offers you {offer}",
        "The stranger keeps 17 and offers you ${offer}",
        "Sam has 20 and gives you ${offer}",
        "Sam has $20 and gives you ${offer}",
        "Sam gives you $10 and takes back ${kept}",
    ],
)
def test_another_pot_is_a_stop_with_or_without_its_unit(run, heading):
    assert re.search("heading names|do not plainly give|both seem", run(google_forms(heading)))


@pytest.mark.parametrize("target", ["ultimatum", "marshmallow", "gamble", "procrastination"])
def test_each_of_a_chapter_s_prompts_is_read_as_its_own_state(run, target):
    items = people.form_of(target).items
    for wording in range(min(len(item.prompts) for item in items)):
        header = [item.prompts[wording] for item in items]
        rows = run(as_csv([header, [next(iter(item.options)) for item in items]]), target=target)
        assert [row[1:-1] for row in rows] == [list(item.state.values()) for item in items]


@pytest.mark.parametrize("words", [("Reject", "Accept"), ("No", "Yes"), (0, 1)])
def test_one_heading_that_is_not_plain_stops_the_rest(run, words):
    header = ["Do you accept $1?", "Do you accept $3?", "She pockets $5. Do you accept?"]
    assert "pockets" in hinted(run(as_csv([header, *(worded(r, words) for r in ACCEPTED)])))[-1]


def test_a_heading_that_contradicts_itself_is_not_read(run):
    assert "VALUE" in run("Winner: a 10% chance\naccept\n", target="gamble")


def test_a_percentage_beside_a_state_s_name_is_that_state(run):
    assert run("Loser: epsilon 20%\naccept\n", target="gamble") == [[1, 0.2, "loser", 1]]


def test_a_sum_of_money_is_no_other_kind_of_state(run):
    assert "VALUE" in run("Would you wait for $5?\nwait\n", target="marshmallow")


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("Would you wait {} for a second sweet?", ["Yes", "No"]),
        ("One marshmallow now or two in {}?", ["Wait", "Eat"]),
        ("If you had to wait {}, what would you do?", ["Wait", "Eat"]),
        ("The adult comes back in {}. You can wait or eat.", ["Wait", "Eat"]),
    ],
)
@pytest.mark.parametrize(
    "times", [("5 minutes", "2 hours"), ("5 min", "2 hrs"), ("5mins", "120-minute")]
)
def test_a_wait_in_plain_words(run, heading, row, times):
    header = [heading.format(time) for time in times]
    assert run(as_csv([header, row]), target="marshmallow") == [[1, 5, 1], [1, 120, 0]]


def test_numbers_that_may_only_count_the_questions_are_not_offers(run):
    export = as_csv([["Offer 1", "Offer 2", "Offer 3"], *map(worded, ACCEPTED)])
    flags = " ".join(map(shlex.quote, hinted(run(export)))).replace("VALUE", "{}")
    assert run(export, *shlex.split(flags.format(*OFFERS))) == EXPECTED
    assert {row[1] for row in run(export.replace("Offer ", "Offer $"))} == {1, 2, 3}


def test_the_hint_names_every_state_that_a_question_needs(run):
    export = "First,Second\naccept,decline\ndecline,decline\n"
    assert hinted(run(export, target="gamble"))[1] == "epsilon:VALUE,role:VALUE=First"
    rows = run(export, "--column=epsilon:0,role:loser=First", target="gamble")
    assert rows == [[1, 0, "loser", 1], [2, 0, "loser", 0]]


@pytest.mark.parametrize("words", [("No", "Yes"), ("Reject", "Accept")])
def test_a_question_of_consent_needs_no_flag(run, words):
    header = ["Are you over 18?", *(f"Do you accept ${offer}?" for offer in OFFERS)]
    assert run(as_csv([header, *(["Yes", *worded(row, words)] for row in ACCEPTED)])) == EXPECTED


@pytest.mark.parametrize("heading", ["Do you not accept ${offer}?", "Do you refuse ${offer}?"])
@pytest.mark.parametrize("words", [("Yes", "No"), ("TRUE", "FALSE"), ("1", "0")])
def test_a_yes_under_an_unclear_question_needs_its_meaning(run, heading, words):
    export, column = google_forms(heading, words), f"--column=action={heading}"
    assert "does not say what" in run(export, column)
    meanings = [f"--answer={words[0]}=reject", f"--answer={words[1]}=accept"]
    assert run(export, column, *meanings) == EXPECTED


@pytest.mark.parametrize("copy", ["Points - {}", "{} [Score]", "{} - Display Order", "{} Rate it"])
def test_a_column_about_a_question_is_not_its_answer(run, copy):
    asked = [f"Do you accept ${offer}?" for offer in OFFERS]
    rows = [[*worded(row, ("No", "Yes")), 0, 1, 0] for row in ACCEPTED]
    assert run(as_csv([[*asked, *map(copy.format, asked)], *rows])) == EXPECTED


def test_a_list_of_ticks(run):
    lists = [[";".join(f"${o}" for o, a in zip(OFFERS, r, strict=True) if a)] for r in ACCEPTED]
    export = qualtrics(["Tick each offer that you accept"], lists)
    assert run(export, *hinted(run(export))) == EXPECTED


@pytest.mark.parametrize("mark", ["1", "Accept", "${}"])
def test_a_column_for_each_tick_box(run, mark):
    rows = [[mark.format(o) * a for o, a in zip(OFFERS, r, strict=True)] for r in ACCEPTED]
    export = qualtrics([f"Tick every offer you accept - ${offer}" for offer in OFFERS], rows)
    assert "--ticked accept" in run(export)
    assert run(export, "--ticked", "accept") == EXPECTED
    if mark == "Accept":
        assert run(export, "--assume", "skipped") == [row for row in EXPECTED if row[2]]


def test_the_lowest_offer_accepted(run):
    export = "Name,The lowest offer that you would accept?\nA,5\nB,$3\nE,\nC,3\nD,1\n"
    rows = run(export, *hinted(run(export)))
    assert [row for row in rows if row[1] in OFFERS] == EXPECTED
    assert len(rows) == 4 * 11
    messy = export.replace("A,5", "A,five").replace("D,1", "D,30")
    assert re.search("(?s)Line 2: .*'five'.*Line 6: .*'30'", run(messy, *hinted(run(messy))))


def test_otree_s_groups_answer_once_and_its_demos_not_at_all(run):
    header = "participant.code,group.id_in_subsession,group.amount_offered,group.offer_accepted"
    rows = ["a,1,1,0,s,0", "b,1,1,0,s,0", "c,2,5,1,s,0", "d,2,5,1,s,0", "e,1,1,1,demo,1"]
    export = "\n".join([f"{header},session.code,session.is_demo", *rows])
    assert run(export, *GROUP) == run(export, *hinted(run(export))) == [[1, 1, 0], [2, 5, 1]]


def test_each_of_otree_s_rounds_has_its_own_offer(run):
    fields = ["player.offer", "player.accepted", "subsession.round_number"]
    header = ["participant.code", *(f"ug.{n}.{field}" for n in (1, 2) for field in fields)]
    export = as_csv([header, ["a", 5, 1, 1, 1, 0, 2], ["b", 4, 1, 1, 4, 0, 2]])
    assert run(export, *hinted(run(export))) == [[1, 1, 0], [1, 5, 1], [2, 4, 1], [2, 4, 0]]
    assert "counts oTree's rounds" in run(export, "--column=action=ug.{offer}.player.accepted")


@pytest.mark.parametrize(("real", "unreal"), [("IP Address", "Spam"), (0, 8), (0, 1), (16, 2)])
def test_qualtrics_s_spam_and_tests_are_left_out(run, real, unreal):
    export = qualtrics([f"Offer ${offer}" for offer in OFFERS], map(worded, ACCEPTED), real)
    assert run(f"{export}R_x,{unreal},Accept,Accept,Accept\n") == EXPECTED


def test_qualtrics_s_codes_are_not_dollars(run):
    export = qualtrics(["How much of your $10 do you send?"], [[1], [6]], status=0)
    flags = ["--column=action=Q0", "--state=game=trust"]

    def sent(*more):
        return [row[-1] for row in run(export, *flags, *more, target="trust_games")]

    assert "numeric export holds" in run(export, *flags, target="trust_games")
    assert sent("--answer=1=0", "--answer=6=5") == [0, 5]
    assert sent("--assume=amounts") == [1, 6]


@pytest.mark.parametrize("heading", ["How much of your $10 do you give?", "Gift"])
def test_gifts_from_another_pot_are_rescaled(run, heading):
    export, column = f"{heading}\n$5\n2.5\n0\n3\n", f"--column=action={heading}"
    assert "--state pot=SUM" in run(export, column, target="dictator")
    rows = run(export, column, "--state=pot=10", target="dictator")
    assert [row[-1] for row in rows] == [50, 25, 0, 30]


@pytest.mark.parametrize(
    "heading",
    [
        "Accept ${} out of $20?",
        "Accept ${} of 20?",
        "Split 20 tokens: offer {}",
        "Pot of 20. Take ${}?",
    ],
)
def test_other_stakes_are_set_or_waived(run, heading):
    export = f"{heading.format(2)},{heading.format(10)}\nreject,accept\n"
    assert "--state pot=SUM" in run(export)
    assert run(export, "--assume=same-stakes") == [[1, 2, 0], [1, 10, 1]]
    assert run(export, "--state=pot=20") == [[1, 2, 20, 0], [1, 10, 20, 1]]


@pytest.mark.parametrize("cell", ["$1,000", "1,000", "1.000 €"])
def test_a_thousand_is_not_one(run, cell):
    export = f'action\n"{cell}"\n$50\n'
    assert "could be two numbers" in run(export, target="dictator")
    mark = "--decimal=comma" if "," in cell else "--decimal=point"
    assert [row[-1] for row in run(export, mark, target="dictator")] == [1, 50]


@pytest.mark.parametrize("name", ["participant", "id", "Subject ID", "E-mail", "PROLIFIC_PID"])
def test_a_column_of_people_is_used(run, name):
    assert run(long(name, ["R_aB", "R_Ab", "1.1", "1.10"])) == EXPECTED


def test_a_column_that_may_be_people_is_asked_about(run):
    assert "--column respondent=wer" in run(long("Wer"))
    assert run(long("Wer"), "--column=respondent=wer") == EXPECTED
    assert run(long("Wer"), "--assume=separate")[-1][0] == 12


@pytest.mark.parametrize(
    "export", [long("respondent", "abab"), re.sub(r"quill[23]", "QUILL0", google_forms())]
)
def test_an_id_that_answers_twice_is_two_people_or_one(run, export):
    assert "has answered before" in run(export)
    assert run(export, "--assume=separate") == EXPECTED
    assert run(export, "--assume=repeats")[-1][0] == 2


def test_a_tally_is_not_read_as_people(run):
    export = "offer,action,count\n1,accept,5\n1,reject,20\n"
    assert "'count' counts people" in run(export)
    assert run(export, "--assume=separate") == [[1, 1, 1], [2, 1, 0]]


def test_a_chance_of_losing_is_not_taken_for_one_of_winning(run):
    assert "VALUE" in run("You won $5. 40% chance of losing it all?\naccept\n", target="gamble")


def test_sections_that_share_ids(run):
    export = "section,id,offer,action\nA,1,1,0\nA,1,2,1\nB,1,3,1\n"
    assert "Line 4: the id in 'id'" in run(export)
    assert run(export, "--assume=separate") == [[1, 1, 0], [1, 2, 1], [2, 3, 1]]


def test_all_of_a_file_s_problems_come_at_once(run):
    refusal = run("id,offer,action\n1,1,Ja\n1,30,accept\n2,1,Nein\n,1,accept\n2,1,Ja\n")
    for problem in [
        "5 problems",
        "Line 2 (and 1 more): 'Ja'",
        "Line 3: ultimatum has no offer '30'",
        "Line 4: 'Nein'",
        "Line 5: There is an answer, but no value for 'respondent'",
        "Line 6: the id in 'id' has answered before",
    ]:
        assert problem in refusal
