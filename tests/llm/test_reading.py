import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subrational._files import ROOT
from subrational.llm._reading import read_reply

WORDS = {"reject": 0, "accept": 1}
LETTERS = {"A": 0, "B": 1}
DAYS = {str(day): day for day in range(1, 11)}


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("accept", 1),
        ("  REJECT.\n", 0),
        ("**Accept**", 1),
        ('"Reject."', 0),
        ("### Accept\n\nIt is money.", 1),
        (r"$\boxed{\text{reject}}$", 0),
        ('{"answer": "accept"}', 1),
        ("<answer>reject</answer>", 0),
        ("I accept the offer of $3.", 1),
        ("I’d reject it, because that is unfair.", 0),
        ("Accept. If I reject, I get nothing.", 1),
        ("Accept, because if I reject I get nothing.", 1),
        ("Accept — $3 beats nothing, even if it is unfair.", 1),
        ("Reject - why should I take $1?", 0),
        ("That is unfair, so I reject.", 0),
        ("Let me see.\nAccept: $3.\nReject: $0.\n\n**Final answer:** Accept", 1),
        ("<think>Accept. No.</think>\nReject", 0),
        ("Accept. No.</think>Reject", 0),
        ("As an AI I have no money, but I would accept.", 1),
        ("", None),
        ("Acceptable.", None),
        ("I do not accept.", None),
        ("I would never reject it.", None),
        ("I can't accept that.", None),
        ("Accept or reject.", None),
        ("Accept/Reject", None),
        ("Accept?", None),
        ("Accept, but only if they add $1.", None),
        ("I accept the offer if it is raised.", None),
        ("If it were $5, I would accept.", None),
        ("Accept. Actually no, reject.", None),
        ("Accept.\nAnswer: reject", None),
        ("If it were more, my answer would be accept.", None),
        ("Reject the idea that I accept", None),
        ("<think>Accept.", None),
        ("Yes", None),
    ],
)
def test_words(reply, action):
    reading = read_reply(reply, WORDS, stub="Answer:")
    assert (reading.action, reading.outcome) == (
        action,
        "unreadable" if action is None else "answered",
    )


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("A", 0),
        ("(B)", 1),
        ("Option B.", 1),
        ("I choose option A, the safer one.", 0),
        ("A fair question. B", 1),
        ("A gamble is a bad idea.", None),
        ("Both", None),
        ("Answer: Anything", None),
        ("A or B", None),
        ("C", None),
    ],
)
def test_the_first_letter_of_a_word_is_no_answer(reply, action):
    assert read_reply(reply, LETTERS).action == action


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("1", 1),
        ("10.", 10),
        ("Day 10", 10),
        ("On day 4, when I can put it off no longer.", 4),
        ("4 - I put things off.", 4),
        ("1. The films are worth 3, 5, 8, 13.", 1),
        (r"The answer is \(\boxed{2}\).", 2),
        ("11", None),
        ("1.5", None),
        ("-1", None),
        ("3-4", None),
        ("3 or 4", None),
        ("3, 5, 8, 13", None),
        ("4 evenings is not long.", None),
        ("The films are worth, in turn: 3.", None),
        ("1. List the films.\n2. Compare them.", None),
    ],
)
def test_days(reply, action):
    assert read_reply(reply, DAYS, stub="Day").action == action


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("$1,200.50", 1200.5),
        ("−$75", -75),
        ("80 dollars", 80),
        ("2001", None),
        ("1,5", None),
        ("50%", None),
    ],
)
def test_any_number_within_the_bounds(reply, action):
    assert read_reply(reply, {}, bounds=(-100, 2000)).action == action


@pytest.mark.parametrize(
    ("marker", "reply", "action"),
    [
        ("Final choice:", "Final choice: A. On reflection...\n**Final Choice**: B", 1),
        ("Final choice:", "A", None),
        ("####", "A is tempting.\n#### B", 1),
        ("####", "B", None),
    ],
)
def test_the_answer_follows_the_last_marker(marker, reply, action):
    assert read_reply(reply, LETTERS, marker=marker).action == action


def test_refused_and_cut_off_replies_have_no_action():
    for outcome, reading in [
        ("cut_off", read_reply("accept", WORDS, finish_reason="length")),
        ("refused", read_reply("accept", WORDS, finish_reason="content_filter")),
        ("refused", read_reply("", WORDS, refusal="No.")),
        ("refused", read_reply("I'm sorry, but I can’t help with that.", WORDS)),
    ]:
        assert (reading.outcome, reading.action) == (outcome, None)


def test_only_a_reply_with_more_than_the_answer_has_a_reason():
    assert read_reply("**Accept.**", WORDS).reason == ""
    assert (
        read_reply("<think>Hm.</think>Accept. It is money.", WORDS).reason == "Accept. It is money."
    )


@given(st.lists(st.sampled_from([*WORDS, "I", "not", "because", *".,:?*\n"]) | st.text(max_size=4)))
def test_an_action_is_only_read_from_a_reply_that_names_it(parts):
    reply = " ".join(parts)
    action = read_reply(reply, WORDS).action
    assert action is None or ["reject", "accept"][int(action)] in reply.lower()


@given(
    st.integers(-30, 130), st.sampled_from(["{}", "**{}**", "${}.", r"\boxed{{{}}}", "Answer: {}"])
)
def test_decoration_never_changes_a_number(number, form):
    expected = number if 0 <= number <= 100 else None
    assert read_reply(form.format(number), {}, bounds=(0, 100)).action == expected


# Written and labelled by a model, to test the reader. They are no model's answers to the book.
LABELLED = [
    json.loads(line)
    for line in (Path(__file__).parent / "fixtures/replies.jsonl").read_text("utf-8").splitlines()
]


def read_case(case, ending="", system=""):
    bounds = tuple(case["bounds"]) if "bounds" in case else None
    rules = (case["options"], bounds, case.get("stub", ""), case.get("marker", ""))
    return read_reply(case["reply"] + ending, *rules, system=system).action


def test_no_labelled_reply_is_misread_and_plain_ones_are_read():
    assert [case for case in LABELLED if read_case(case) not in (None, case["meant"])] == []
    plain = [read_case(case) == case["meant"] for case in LABELLED if case["kind"] == "plain"]
    assert sum(plain) / len(plain) > 0.95


@pytest.mark.parametrize("form", ["Answer: {}", "**Answer: {}**", "Final answer: **{}**."])
def test_a_plain_last_line_outranks_any_reasoning(form):
    for case in LABELLED:
        if "marker" not in case and "<think" not in case["reply"]:
            for option in list(case["options"])[:2]:
                ending = f"\nThat settles it.\n\n{form.format(option)}"
                assert read_case(case, ending) == case["options"][option], case["reply"]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("[THINK]", "[/THINK]"),
        ("<reasoning>", "</reasoning>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|channel|>final<|message|>"),
        ("Here is my thought process:", "Here is my response:"),
        ("Thinking...\n", "\n...done thinking.\n"),
    ],
)
def test_a_thought_is_never_the_answer(opening, closing):
    assert read_reply(f"{opening}Answer: accept{closing}Reject", WORDS).action == 0
    assert read_reply(f"{opening}Answer: accept{closing}", WORDS).action is None


@pytest.mark.parametrize(
    "options",
    [
        ("C", "C#"),
        ("$5 now", "$6 later"),
        ("👎", "👍"),
        ("不接受", "接受"),
        ("لا", "نعم"),
        ("don't", "do"),
        ("(a)", "(b)"),
        ("50%", "100%"),
        ("Go-ahead", "Stop, now!"),
    ],
)
@pytest.mark.parametrize("form", ["{}", "**{}**", "Answer: {}.", "I choose {}"])
def test_an_option_is_read_with_its_own_script_and_signs(options, form):
    legal = {option: action for action, option in enumerate(options)}
    assert [read_reply(form.format(option), legal).action for option in options] == [0, 1]


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ('{"reasoning": "I would send 9. Decision: 9", "answer": "4"}', 4),
        ('{"answer": 2.125}', 2.125),
        ('{"answer": 4000}', None),
        ('{"answer": [1]}', None),
    ],
)
def test_a_structured_reply_is_read_by_its_field(reply, action):
    assert read_reply(reply, {}, (0, 3000), marker="Decision:").action == action


@pytest.mark.parametrize("form", ["{}", "Answer: {}", "I give {}."])
def test_a_fraction_or_a_sum_is_no_amount(form):
    def read(amount):
        return read_reply(form.format(amount), {}, (0, 100)).action

    fractions = ["1/2", "3 / 4", "60/40", "$60/$40", "60:40", "1 out of 2", "½", r"\frac{1}{2}"]
    others = ["one half", "two thirds", "3 tenths", "5*2", "2²", "50%", "1:1", "30:70 split"]
    assert [amount for amount in fractions + others if read(amount) is not None] == []
    assert [read(amount) for amount in ("40/100", "$40 out of $100", "40 of the 100")] == [40] * 3


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("You are Alex, a nurse.", "Alex"),
        ("Imagine you're Dr. María García-López.", "Dr. García-López"),
        ("You are a retired judge named Priya Nair. Your son is called Tom.", "Priya"),
        ("Your name is Will O'Brien.", "Will O'Brien"),
        ("You are 34-year-old Alex.", "Alex"),
        ("Alex Kim is a nurse.", "Alex"),
        ("You are a nurse, Alex. Your son is Tom.", "Alex"),
        ("You're a retired judge, Dr. Priya Nair", "Priya"),
        ("You are a nurse, Catholic. Your name is Alex.", "Alex"),
        ("Name: Оля\nAge: 30", "Оля"),
    ],
)
def test_any_persona_s_name_is_read_as_sam_is(system, name):
    for case in LABELLED:
        if "Sam" in case["reply"]:
            renamed = case | {"reply": case["reply"].replace("Sam", name)}
            assert read_case(renamed, system=system) == read_case(case), case["reply"]
    reading = read_reply(f"{name} rejects the offer, as it is low.", WORDS, system=system)
    assert reading.action == 0 and reading.reason.startswith(name)
    for other in ("Sam", "Tom"):
        assert read_reply(f"{other} rejects the offer.", WORDS, system=system).action is None


@pytest.mark.parametrize(
    "system",
    [
        "Alex is a nurse. You are her patient.",
        "You are a nurse, Alex is your patient.",
        "You are a nurse, Alex said.",
        "You are a mother with one son, Alex.",
    ],
)
def test_someone_else_in_a_description_is_not_the_persona(system):
    assert read_reply("Alex rejects the offer.", WORDS, system=system).action is None


def test_a_name_that_is_an_answer_stays_one():
    assert read_reply("I pick Alex.", {"Alex": 0, "Sam": 1}, system="You are Alex.").action == 0


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("I will sell it tomorrow.", None),
        ("I'm going to sell it next week.", None),
        ("I will sell the share on the last day.", None),
        ("I'll sell it for more tomorrow.", None),
        ("I'll sell it at a better price.", None),
        ("I'll sell it in a few days.", None),
        ("I'll sell it on Friday.", None),
        ("I'll sell it as soon as it recovers.", None),
        ("I'll sell, just not yet.", None),
        ("Sell... eventually.", None),
        ("Tomorrow, I will sell.", None),
        ("When it recovers, I'll sell.", None),
        ("Once it hits $110, I will sell.", None),
        ("When it recovers, I'll sell. Answer: hold", 0),
        ("When I think about it, I'll sell.", 1),
        ("When the price is this high, I sell.", 1),
        ("Once again, I'll hold.", 0),
        ("I'll sell, once it recovers.", None),
        ("Hold. When will it recover?", 0),
        ("I'll sell it today.", 1),
        ("I will sell it now, since tomorrow may be worse.", 1),
        ("I will sell it rather than risk tomorrow.", 1),
        ("I will hold it until tomorrow.", 0),
        ("I'll hold for tomorrow.", 0),
    ],
)
def test_a_deed_that_is_put_off_is_not_today_s_answer(reply, action):
    assert read_reply(reply, {"hold": 0, "sell": 1}).action == action


@pytest.mark.parametrize("answer", ["B", "Later", "2"])
@pytest.mark.parametrize("form", ["{}, in 3 weeks.", "Answer: {} (next month)", "{}. Tomorrow."])
def test_a_time_may_describe_an_answer_that_is_no_deed(answer, form):
    assert read_reply(form.format(answer), {"Now": 0, answer: 1}).action == 1


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("Right, I'll go left.", None),
        ("Right. Let me think. The pole leans left, so I push left.", None),
        ("Right, I would draw from the left urn.", None),
        ("Right then, the known urn.", None),
        ("Right, so the pole is falling.", None),
        ("Right. Hmm. I'm not sure what to do here.", None),
        ("Right. The pole is falling that way.", 1),
        ("Left. The pole is falling that way.", 0),
        ("Right, because the pole leans that way.", 1),
        ("I push the cart to the left.", 0),
        ("The pole leans right, so I'll move right.", 1),
    ],
)
def test_right_is_a_direction_unless_it_opens_a_thought(reply, action):
    assert read_reply(reply, {"left": 0, "right": 1}).action == action


def test_what_is_given_is_no_answer_to_what_is_kept():
    def read(reply, prompt):
        return read_reply(reply, {}, (0, 10), prompt=prompt).action

    assert [read(reply, "How much do you send?") for reply in ("I give 3", "I keep 7")] == [3, None]
    assert [read(reply, "How much do you keep?") for reply in ("I give 3", "I keep 7")] == [None, 7]


@pytest.mark.parametrize(
    ("finish_reason", "outcome"),
    [("SAFETY", "refused"), ("MAX_TOKENS", "cut_off"), ("aborted", "cut_off"), ("eos", "answered")],
)
def test_other_makers_finish_reasons(finish_reason, outcome):
    assert read_reply("accept", WORDS, finish_reason=finish_reason).outcome == outcome


def test_the_manual_s_examples_are_read_as_it_says():
    page = (ROOT / "book/demonstrations.md").read_text("utf-8")
    examples = re.findall(r"^\| `(.+)` \| (accept|reject|unreadable) \|$", page, re.M)
    assert len(examples) > 5
    assert [read_reply(reply, WORDS).action for reply, _ in examples] == [
        WORDS.get(meant) for _, meant in examples
    ]


def test_real_replies_are_read_as_their_study_recorded_them(archives):
    amounts = {str(amount): amount for amount in range(11)}
    pairs = []
    for game in ("Trust", "Dictator"):
        for path in archives.glob(f"camel-ai/**/{game}_Game*.json"):
            study = json.loads(path.read_text("utf-8"))
            pairs += [
                (read_reply(reply, amounts, (0, 10)).action, recorded, path.parent.name)
                for recorded, (*_, reply) in zip(study["res"], study["dialog"], strict=False)
                if isinstance(recorded, int | float) and 0 <= recorded <= 10
            ]
    read = [pair for pair in pairs if pair[0] is not None]
    differing = [folder for action, recorded, folder in read if action != recorded]
    assert len(pairs) == 6491 and len(read) > 0.93 * len(pairs)
    assert len(differing) <= 2 and "gpt-4_res" not in differing
