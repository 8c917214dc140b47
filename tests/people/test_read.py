import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from subrational import people
from subrational.errors import SubrationalError
from support.exports import ACCEPTED, EXPECTED, as_csv, google_forms, otree, qualtrics_rows, worded

pytestmark = pytest.mark.filterwarnings("ignore::subrational.errors.SubrationalWarning")

QUALTRICS = as_csv(qualtrics_rows())
OTREE_COLUMNS = {"offer": "group.amount_offered", "action": "player.accepted"}
LONG = as_csv([["Respondent", "Offer", "Action"], *EXPECTED])


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("people") / "class.csv"


@pytest.fixture(scope="module")
def read(file):
    def read(content, target="ultimatum", **options):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return people.read_against(people.form_of(target), file, **options)

    return read


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (LONG, {}),
        (LONG.replace(",0\r", ",FALSE\r").replace(",1\r", ",TRUE\r").replace(",3,", ",$3.00,"), {}),
        (LONG.replace("Offer", "Amount"), {"picked": ["Amount"]}),
        (LONG, {"picked": ["offer"]}),
        (google_forms(), {}),
        (google_forms(words=("REJECT.", " accept")), {}),
        (google_forms(words=("leave", "sign")), {}),
        (google_forms(words=("No", "Yes")), {}),
        (google_forms("Do you reject ${offer}?", words=("TRUE", "FALSE")), {}),
        (google_forms("If you accept, both are paid. Do you reject ${offer}?", (1, 0)), {}),
        (google_forms("A stranger splits $10. Well? [You get ${offer}, they keep ${kept}]"), {}),
        (google_forms(words=("Nein", "Ja")), {"answers": {"ja": "accept", "NEIN": 0}}),
        (google_forms("The stranger keeps ${kept} and offers you ${offer}."), {}),
        (google_forms("The proposal is ${kept} for them and ${offer} for you."), {}),
        (google_forms("They keep ${kept}; you are offered ${offer}. Well?"), {}),
        (google_forms("Do you take ${offer} out of $10?"), {}),
        (google_forms("Offer {kept}: ${offer}"), {}),
        (google_forms("Would you take it? [{offer}]"), {}),
        (google_forms("offer_{offer}"), {}),
        (google_forms("{offer},00 €"), {}),
        (google_forms("${kept} v ${offer}"), {"columns": {"action": "${} v ${offer}"}}),
        (google_forms("Q{offer}"), {"columns": {"action": "q{Offer}"}}),
        ("Class of 2026\n" + as_csv([["$1", "$3", "$5"], *map(worded, ACCEPTED)]), {}),
        (QUALTRICS, {}),
        (as_csv(row[::-1] for row in qualtrics_rows()), {}),
        (as_csv(qualtrics_rows(import_ids=False)), {}),
        (as_csv(qualtrics_rows(), delimiter="\t").encode("utf-16"), {}),
        (as_csv(qualtrics_rows((2, 1))), {"answers": {"1": "accept", "2": "reject"}}),
        (QUALTRICS, {"columns": {"offer:1": "Q1_1", "offer:$3": "Q1_2", "offer:5": "q1_3"}}),
        (QUALTRICS, {"columns": {"action": "{} - {offer}"}}),
        (otree(), {"columns": OTREE_COLUMNS}),
    ],
    ids=lambda value: "",
)
def test_every_export_gives_the_same_answers(read, content, options):
    table = read(content, **options)
    assert list(table) == ["respondent", "offer", "action"]
    assert table.to_numpy().tolist() == EXPECTED


def test_a_qualtrics_workbook(read, tmp_path):
    book = Workbook()
    for row in qualtrics_rows(import_ids=False):
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    assert read((tmp_path / "class.xlsx").read_bytes()).to_numpy().tolist() == EXPECTED


@given(st.lists(st.lists(st.sampled_from([0, 1, None]), min_size=11, max_size=11), max_size=5))
def test_a_column_for_each_offer_is_as_good_as_a_row_for_each_answer(read, choices):
    rows = [
        [{0: "reject", 1: "Accept", None: ""}[c] for c in row] for row in [[0] + [1] * 10, *choices]
    ]
    wide = as_csv([[f"Offer ${offer}" for offer in range(11)], *rows])
    long = [(f"p{n}", *pair) for n, row in enumerate(rows) for pair in enumerate(row)]
    assert read(wide).equals(read(as_csv([("respondent", "offer", "action"), *long])))


@pytest.mark.parametrize(
    ("target", "content", "options", "rows"),
    [
        (
            "marshmallow",
            "Away for 1 minute,And 15 minutes?,And 2 hours?\nwait,Wait,eat\n",
            {},
            [[1, 1, 1], [1, 15, 1], [1, 120, 0]],
        ),
        ("marshmallow", "delay minutes,action\n2 hours,eat\n", {}, [[1, 120, 0]]),
        (
            "gamble",
            "Winner: 50%,Loser: 50%,A 10% chance\ndecline,accept,decline\n",
            {},
            [[1, 0, "winner", 0], [1, 0, "loser", 1], [1, 0.4, "loser", 0]],
        ),
        (
            "gamble",
            "epsilon;action\n0,1;accept\n",
            {"fixed": {"Role": "Loser"}},
            [[1, 0.1, "loser", 1]],
        ),
        ("procrastination", "action\nDay 3\n", {"fixed": {"horizon": 4}}, [[1, 4, 3]]),
        (
            "trust_games",
            "Trust,Dictator\n$2.50,3 dollars\n",
            {},
            [[1, "trust", "baseline", -1, 2.5], [1, "dictator", "baseline", -1, 3]],
        ),
        ("ultimatum_response", "Take it? [15%]\nyes\n", {}, [[1, 15, "15%", 1]]),
        ("ultimatum_response", "offer,action\n15%,no\n", {}, [[1, 15, "15%", 0]]),
        ("patience", '"×2, from today"\nsooner\n', {}, [[1, 2, 0, "×2, from today", 0]]),
        ("risk", "Problem 7\nRiskier\n", {}, [[1, 7, "7", 1]]),
        ("dictator", "Given\n30\n", {"columns": {"action": "Given"}}, [[1, "dictator", 30]]),
        (
            "ultimatum",
            "respondent,offer,action\n1.1,2,NA\n1.1,3,1\n1.10,3,0\n2,3,Unsure\n",
            {"answers": {"unsure": "skip"}},
            [[1, 3, 1], [2, 3, 0]],
        ),
    ],
)
def test_each_kind_of_question(read, target, content, options, rows):
    assert read(content, target, **options).fillna(-1).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("target", "content", "options", "message"),
    [
        ("ultimatum", "$1,$3\naccept,accept\nreject,Maybe\n", {}, r"Line 3, column '\$3': 'Maybe'"),
        ("ultimatum", "Take $1?,Take $3?\nNo,No\n", {}, "Line 2, .*'No' .*--answer"),
        ("ultimatum", "Offer $1,And the last?\naccept,accept\nreject,reject\n", {}, "And the last"),
        ("ultimatum", "Take $1?,Take $3?\nreject,Ja\n", {}, "Line 2, .*'Ja' is not one of"),
        ("ultimatum", "Finished,Take $1?\nTrue,Ja\n", {}, "Line 2, .*'Ja' is not one of"),
        ("ultimatum", as_csv(qualtrics_rows((2, 1))), {}, "Line 8, .*'2' is not one of"),
        ("ultimatum", "offer,action\n3,ja\n", {"answers": {"ja": "yes"}}, "reads 'ja' as 'yes'"),
        ("ultimatum", "offer,action\n3,1\n30,1\n", {}, "Line 3: ultimatum has no offer '30'"),
        ("ultimatum", "offer,action\n100%,1\n", {}, "no offer '100%'"),
        ("ultimatum", "$1,$2.50\naccept,accept\n", {}, r"no offer '\$2.50'"),
        ("ultimatum", "offer,action\n3,1\n,1\n", {}, "Line 3: .*no value for 'offer'"),
        ("ultimatum", "respondent,offer,action\n,3,1\n", {}, "Line 2: .*no value for 'respondent'"),
        ("ultimatum", "Pilot\namount,action\n3,1\n", {}, "line 2 has no column 'offer'"),
        ("ultimatum", google_forms("Q{offer}"), {}, "no column 'action'.*offer:VALUE=Q3"),
        ("ultimatum", google_forms("${kept} v ${offer}"), {}, "no column 'action'"),
        ("ultimatum", "Offer 1,Offer $1\naccept,reject\n", {}, "both seem to ask"),
        ("ultimatum", LONG, {"columns": {"action": "Choice"}}, "line 1 has no column 'Choice'"),
        ("ultimatum", LONG, {"columns": {"ofer": "Offer"}}, "Did you mean 'offer'"),
        ("ultimatum", LONG, {"fixed": {"offer": 1}}, "Line 3 .*The offer is 3, but --state"),
        ("ultimatum", "offer,action\n3,\n", {}, "holds no answer"),
        ("gamble", "epsilon,action\n0,accept\n", {}, "no column 'role'.*--state role=winner"),
        ("procrastination", "horizon,action\n10,7\n4,7\n", {}, "Line 3: '7' is not one of"),
        ("dictator", "action\n50%\n", {}, r"'50%' is not one of the answers \(0 to 100\)"),
        ("dictator", "action\n101\n", {}, "'101' is not one of"),
        ("risk", "problem,action\n1,A\n", {}, r"'A' is not one of the answers \(safer, riskier\)"),
        ("ultimatom", LONG, {}, "Did you mean 'ultimatum'"),
    ],
    ids=lambda value: "",
)
def test_a_fault_is_named(read, target, content, options, message):
    with pytest.raises(SubrationalError, match=message):
        read(content, target, **options)


def test_whatever_was_assumed_is_said(read):
    with pytest.warns() as caught:
        read("Offer $1,Offer $2,Consent\n1,NA,Accept\n0,1,Accept\n")
    notes = " ".join(str(note.message) for note in caught)
    assert "'Offer $1' as offer $1" in notes
    assert "Left out 1 of 4 answers as missing, first line 2" in notes
    assert "Read 0 as reject, 1 as accept" in notes


def test_a_game_given_by_its_states_and_words(file):
    states = [{"Endowment": 10, "seen": seen} for seen in (True, False)]
    file.write_text("respondent,endowment,seen,action\nx,10,true,GIVE\ny,10,FALSE,keep\n")
    table = people.read(file, states, {"keep": 0, "give": 5})
    assert table.to_dict("list") == {
        "respondent": [1, 2],
        "Endowment": [10, 10],
        "seen": [True, False],
        "action": [5, 0],
    }
    with pytest.raises(SubrationalError, match="Line 3: The game has no seen 'FALSE'"):
        people.read(file, states[:1], {"keep": 0, "give": 5})


@pytest.mark.parametrize("name", ["x", "loss"])
def test_any_state_s_name_may_head_a_column(file, name):
    file.write_text(f"{name}_3,{name} 7\ngive,keep\n")
    table = people.read(file, [{name: 3}, {name: 7}], {"keep": 0, "give": 5})
    assert table.to_numpy().tolist() == [[1, 3, 5], [1, 7, 0]]


def test_a_numeral_that_is_an_answer_word_is_not_its_own_action(file):
    file.write_text("action\n1\n2.0\n")
    assert people.read(file, [{}], {"1": 0, "2": 1})["action"].tolist() == [0, 1]
