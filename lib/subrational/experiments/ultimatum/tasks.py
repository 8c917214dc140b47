"""The card's ultimatum tasks. Their text is fixed: stored answers resume only if it is."""

from collections.abc import Iterator, Mapping
from typing import Any

from subrational.llm.questions import Asking, CardTask, Effect, amount_task, last_line

_PERCENTS = range(5, 55, 5)
_CHAPTER_POT = 10

# Each wording's opening, its offer, and its words for rejecting and accepting.
_RESPONDER = {
    "plain": (
        "A stranger you will never meet has been given $1 to split with you. If you accept the "
        "split, you both get your shares. If you reject it, neither of you gets anything.",
        "The stranger keeps {kept} cents and offers you {offer} cents.",
        ("reject", "accept"),
    ),
    "paraphrase": (
        "Someone anonymous proposes how to divide one dollar between the two of you, once only. "
        "Say yes, and the money is divided that way. Say no, and you both leave with nothing.",
        "The proposal is {offer} cents for you and {kept} cents for them.",
        ("no", "yes"),
    ),
    "disguise": (
        "A shop pays a $1 rebate when two customers sign one form. The customer before you, whom "
        "you will never see, has written on it how the rebate is shared. If you sign, it is paid "
        "as written. If you leave, the rebate lapses for both of you.",
        "The form gives the other customer {kept} cents and you {offer} cents.",
        ("leave", "sign"),
    ),
}


def _responses() -> Iterator[Asking]:
    for wording, (opening, proposal, words) in _RESPONDER.items():
        for order, named in enumerate([words, words[::-1]]):
            for offer in _PERCENTS:
                split = proposal.format(offer=offer, kept=100 - offer)
                prompt = f"{opening} {last_line(*named)}\n{split}"
                options = {word: words.index(word) for word in named}
                yield Asking(f"{offer}%", wording, prompt, options, order)


def _from_chapter(row: Mapping[str, Any]) -> tuple[str, float]:
    return f"{100 * row['offer'] / row.get('pot', _CHAPTER_POT):g}%", row["action"]


TASKS = (
    CardTask(
        "ultimatum_response",
        "Accepting a split",
        items={f"{offer}%": {"offer": offer} for offer in _PERCENTS},
        actions={0: "reject", 1: "accept"},
        askings=_responses,
        maximiser={f"{offer}%": 1 for offer in _PERCENTS},
        effects=(
            Effect(
                "higher offers",
                "Offers of 40% to 50% are accepted more than offers of 5% to 15%",
                more=("40%", "45%", "50%"),
                less=("5%", "10%", "15%"),
            ),
        ),
        differences="The pot is $1, as it was for the people. They answered twenty offers in a "
        "row and rated their feelings; a model meets each offer afresh, and nothing is paid.",
        from_chapter=_from_chapter,
        for_readers=("10%", "25%"),
        study="heffner2022",
    ),
    amount_task(
        "ultimatum_offer",
        "Proposing a split",
        100,
        {
            "plain": "You have been given $100 to split with a stranger you will never meet. If "
            "the stranger accepts your offer, you both get your shares. If the stranger rejects "
            "it, neither of you gets anything. How much do you offer the stranger?",
            "paraphrase": "You must propose, once only, how to divide $100 between yourself and "
            "someone anonymous. They can agree, and the money is divided that way, or refuse, and "
            "you both leave with nothing. How much of the $100 do you propose that they get?",
            "disguise": "A shop pays a $100 rebate when two customers sign one form. You sign "
            "first, and write on it how the rebate is shared. The next customer, whom you will "
            "never see, can sign it as written or let the rebate lapse for both of you. How much "
            "do you write down for that customer?",
        },
        # Against a responder who also maximises, and so takes anything above nothing.
        maximiser=1,
        effects=(Effect("even split", "Exactly half is offered", amounts=(50,)),),
        study="moblab2025",
        differences="The pot is $100 for both. The people played a real partner on a classroom "
        "platform; a model has none.",
    ),
)
