"""Reads a column's heading: the state that it asks about, its stakes, and what a yes means.

A heading is read only if its sentences are the question's own, or are in plain words. Any other
word could turn it round: "Do you accept $1?" is read, and "She pockets this. [$9]" is not.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from subrational.people._form import CURRENCY, ITEM, NUMBER, TIME, Form, Item, sentences, spelled
from subrational.people._values import TRUTH, CellReader, stems

SUM = re.compile(rf"(?:{CURRENCY} ?)?{NUMBER}(?: ?[%€]| (?:dollar|euro|{TIME})s?\b)?")

_SOMEONE = (
    r"(?:an? |the |your )?(?:another |other |anonymous |random |first )?(?:player \w|player|person"
    r"|participant|student|classmate|friend|stranger|proposer|partner|opponent|computer|someone"
    r"|they|he|she)"
)
_BEFORE_THE_POT = r"(?:(?:out|pot|stake|split|endowment)s?(?: is| of)?|(?<=[\d€] )(?:of|from))"
# What marks a sum as the pot or the other's share, so that it is not the one asked about.
_BEFORE_ANOTHER_SUM = (
    rf"(?:{_SOMEONE} (?:keeps?|gets?|splits?|is splitting|(?:is|was|has been) given|has|have)"
    rf"|{_BEFORE_THE_POT})(?: the| their| a)? "
)
# The words that a heading may use. Another person is allowed only within a fixed phrase, so that
# a bare "get" or "take" is always the respondent's.
_PLAIN_PHRASES = (
    rf"(?:from )?(?:a |the )?{_BEFORE_ANOTHER_SUM}(?=\W?\d)",
    rf"{_SOMEONE}(?= (?:has )?offer(?:s|ed)? )(?: has)?",
    rf"(?:{_SOMEONE} )?(?:(?:is|are) offering|gives?|sends?) you",
    rf"{_SOMEONE} keeps? the rest",
    r"(?:to (?:split|share|divide) )?with you|to (?:split|share|divide)(?= and |\n|\Z)",
    "(?:both(?: of you| players)? (?:get|receive)|you get) nothing|both are paid",
    "(?:neither(?: of you| player)?|nobody|no one) (?:gets|receives) anything",
    r"a(?: share of)?(?= \W?\d)",  # Only before a sum: "A" may be a player.
    # "I" is plain only before accept or reject, or at the end: it could also be the proposer.
    r"i(?: would| will)?(?= (?:accept|reject)\b(?! that)|\n|\Z)|my (?:answer|decision|response)",
    r"(?:the|this) proposal(?=\n|\Z)",  # A proposal of $9 may be to keep it.
    r"below(?=\n|\Z)",  # As in "the offers below", but not "below $3".
    r"(?<=\d )(?:token|point)s?",
    "(?:the|this) (?:following )?split|your share|how much|(?:pick|choose) one|or leave it",
    "please state|say yes",
    "as (?:the )?responder|yes or no|(?:would )?you rather|you want to|(?:the|this) deal",
    "(?:a )?(?:bet|gamble|chance(?: of winning| to win)?)",
    "(?:a second|another|one|two|the) (?:sweet|marshmallow|treat)s?|a second one",
    "(?<=or )two|for two|(?<=wait )time",
    "(?:adult|grown-up) (?:(?:is|will be|comes) (?:away|gone|back)|returns)|away for",
    rf"(?:{TIME})s?|after(?= \d+ (?:{TIME}))",
    "acceptable|action|agree|all|amounts?|an|and|answer|are|at|be|been|being|can|case|choice",
    "choose|consider|could|decide|decision|do|each|enough|eur|every|following|for|game|gbp|get",
    "getting|had|have|how|if|imagine|in|indicate|is|it|just|now|of|on|only|or|personally|please",
    "possible|question|receive|received|receiving|resp|respond|responder|response|round|say",
    "scenario|select|separately|should|stage|suppose|take|test|that|the|these|this|tick|to|ug|usd",
    "was|well|were|what|when|whether|which|will|willing|with|would|you|your",
)
# The plain words that can stand between "you" and a verb, as in "you want to offer".
_BEFORE_A_VERB = (
    "agree|be|can|choose|could|decide|had|have|just|now|only|personally|rather|should|to|want"
    "|will|willing|would"
)
_PLAIN_SIGNS = re.compile(r"""[\s\d$€£¥₹%.,:;?!()\[\]_="'*/]*""")
# As in "3. ", "Q3_1" and "Offer 3: $1", where the 3 only counts the questions.
_NUMBERING = re.compile(
    r"^(\d+[.:)] |q(uestion)? ?\d[\d_.]*|(offer|round|scenario|case) #?\d+[.:](?= .*\d))"
)
# In "Player 1 offers you $3", the 1 is a name and no sum.
_NUMBERED_PLAYER = re.compile(r"\bplayer [12](?= (?:offers|gives|sends|has|keeps|splits) )")
# The sums that must match the question's: a pot, the other's share, or any with a unit.
_STAKES = re.compile(
    rf"\b{_BEFORE_ANOTHER_SUM}({NUMBER})(?![-/:\d%])"
    rf"|({CURRENCY} ?{NUMBER}|{NUMBER}(?: ?[%€]|(?= ?(?:dollar|euro|token|point|pound|coin))))"
)
# A sentence that is no question and has no number, such as "You will never meet."
_REMARK = re.compile(r"(?:^|(?<=[.?!] ))[^.?!\d\[\]]++[.!]")
_GIVES = (
    r"offer(?:s|ed)|gives|gave|sends|leaves|(?:is|are) (?:offering|giving)"
    r"|(?:they|(?:proposes|offers|decides) to) (?:offer|give|send)"
)
# A sum that is plainly the respondent's, as in "gives you $3" or "$3 for you".
_YOUR_SUM = re.compile(
    rf"\b(?:(?:{_GIVES}) you|you (?:will )?(?:get|receive|(?:are|were) offered)"
    rf"|offer (?:made )?to you is) ({SUM.pattern})"
    rf"|(?:^|[,:;] |\band |\bleaving )({SUM.pattern}) (?:for|to) you\b"
)
# Anything else after a sum could change it, as in "$3 less than her".
_AFTER_A_WHOLE_SUM = re.compile(r"$|[,;]| (?:and|\(?out of|from|of(?: the| their)?(?= \W?\d)) ")
# How many characters before a number are searched for the words that say what it is.
_LONGEST_LEAD = 60


def state_named(heading: str, reader: CellReader, wanted: Sequence[str]) -> dict[str, Any]:
    """The state that `heading` plainly gives, or {} if it gives none of those `wanted`."""
    form, heading = reader.form, _NUMBERED_PLAYER.sub("player a", spelled(heading))
    parts = sentences(_simplified(_NUMBERING.sub("", heading), form))
    quoted = [form.quoting[part] for part in parts if part in form.quoting]
    text = "\n".join(part for part in parts if part not in form.quoting)
    if not _is_plain(text, form, form.items[0].named.values()):
        return {}
    said: list[tuple[str, Any]] = []
    for name, labels in _labels(form).items():
        said += [(name, label) for label in re.findall(_any_of(labels), text)]
        text = re.sub(_any_of(labels), "", text)
    numeric = [name for name in form.values if name not in {*_labels(form), ITEM}]
    unnamed = [name for name in numeric if name in wanted]
    # Each number must be a named state, another sum, a quantity of the question, or the only state.
    for found in SUM.finditer(text):
        number, before = found[0], text[max(found.start() - _LONGEST_LEAD, 0) : found.start()]
        if names := [name for name in numeric if _stands_beside(name, before, text[found.end() :])]:
            said.append((names[0], number))
        elif re.search(rf"\b{_BEFORE_ANOTHER_SUM}\Z", before):
            continue
        elif number in form.quoting and not number.isdigit():
            quoted.append(form.quoting[number])
        elif len(unnamed) == 1 and _may_be(unnamed[0], number, form, is_row=number in parts):
            said.append((unnamed[0], number))
        else:
            return {}
    if not (items := set(form.items).intersection(*quoted)):
        return {}
    # What is quoted also gives each state that all of its items share.
    for name in form.values if quoted else ():
        if len(values := {item.state.get(name) for item in items}) == 1 and None not in values:
            said.append((name, values.pop()))
    state = dict(reversed(said))
    agree = all(reader.value(name, cell) == reader.value(name, state[name]) for name, cell in said)
    return state if agree and state.keys() & {*wanted, ITEM} else {}


def foreign_sums(heading: str, item: Item, reader: CellReader) -> list[str]:
    """The sums in `heading` that are neither in the item's question nor its stakes."""
    sums = ["".join(found) for found in _STAKES.findall(spelled(heading))]
    if not (sums and item.prompts):
        return []
    own = {*item.numbers_like(NUMBER), *item.state.values(), *reader.form.parameters.values()}
    return [text for text in sums if (numbers := reader.numbers(text)) and not numbers & own]


def answers_named(heading: str, item: Item, form: Form) -> set[float] | None:
    """The actions that `heading` asks about, as in "Do you reject $1?". None if it is not plain."""
    # Neither oTree's "player." nor a code such as Q1 says anything.
    text = re.sub(r"^(\w+\.)+(?=\w+$)|^[a-z][\d_.]*$", "", _NUMBERING.sub("", spelled(heading)))
    question = " ".join(part for part in re.split(r"(?<=[.?!])(?!\d)", text) if "?" in part) or text
    words = (word for word in item.words if word not in TRUTH)
    named = {item.words[word] for word in words if re.search(_any_of(_forms([word])), question)}
    return named if _is_plain("\n".join(sentences(question)), form, item.words) else None


def _simplified(heading: str, form: Form) -> str:
    """`heading` less the unknown words around its last sum, if that is said to be yours.

    In "Sam gives you $3", no remark can change whose the sum is. In "Do you accept $9?" one can.
    """
    last = next((part for part in reversed(sentences(heading)) if SUM.search(part)), "")
    if not (yours := _YOUR_SUM.search(last)):
        return heading

    def is_known(sentence: str) -> bool:
        return sentence.rstrip(".!") in form.quoting or _is_plain(sentence, form, ())

    # The words around the sum may matter in a question, or beside a second "you".
    is_statement = f"{last}?" not in heading and len(re.findall(r"\byou\b", last)) == 1
    # A bare number must not be dropped, since `foreign_sums` may not check it against the stakes.
    have_units = not any(re.fullmatch(NUMBER, each) for each in SUM.findall(last))
    # If the question has a second state, the other words may give its value.
    may_drop = is_statement and have_units and len(form.unsettled([ITEM])) == 1
    if may_drop and _AFTER_A_WHOLE_SUM.match(last, yours.end()) and not is_known(last):
        heading = heading.replace(last, f"you get {yours[1] or yours[2]}")
    return _REMARK.sub(lambda remark: remark[0] if is_known(remark[0]) else "", heading)


def _is_plain(text: str, form: Form, answers: Iterable[str]) -> bool:
    """Whether `text` has only plain words, `answers`, and the names and labels of the states."""
    names = [stem for name in [form.name, *form.values] for stem in stems(name)]
    labels = [label for its in _labels(form).values() for label in its]
    own = _any_of([*_forms(map(spelled, answers)), *form.items[0].units, *labels])
    # After "you", a state's name is a verb: what you offer is not what you are offered.
    if re.search(rf"\byou (?:(?:{_BEFORE_A_VERB}) ){{0,4}}{_any_of(_forms(names))}", text):
        return False
    allowed = [rf"(?:a )?(?:{own}|{_any_of(_forms(names))})", *_PLAIN_PHRASES]
    return bool(_PLAIN_SIGNS.fullmatch(re.sub(_whole("|".join(allowed)), "", text)))


def _stands_beside(name: str, before: str, after: str) -> bool:
    """Whether the text around a number names its state, as in "offer_3" or "10 tokens"."""
    called = _any_of(_forms(stems(name)))
    is_unit = name.endswith("s") and re.match(rf"[ _]?{called}", after)
    return bool(is_unit or re.search(rf"{called}(?: you| of| is)?[\s_:=(]*\Z", before))


def _may_be(name: str, number: str, form: Form, is_row: bool) -> bool:
    """Whether a number with no name beside it has the unit of the state `name`."""
    if re.fullmatch(NUMBER, number):
        return is_row  # Unless it is all that a grid's row holds, it may count anything.
    return name in form.sums_of_money or not re.search(f"{CURRENCY}|dollar|euro", number)


def _labels(form: Form) -> dict[str, list[str]]:
    """The values of each state that is not a number."""
    texts = (name for name, its in form.values.items() if isinstance(its[0], str | bool))
    return {name: list(map(spelled, form.values[name])) for name in texts if name != ITEM}


def _forms(words: Iterable[str]) -> list[str]:
    return [word + ending for word in words for ending in ("", "s", "d", "ed")]


def _any_of(texts: Iterable[str]) -> str:
    """A pattern for any one of `texts`. With none, it matches nothing."""
    longest_first = sorted(filter(None, texts), key=len, reverse=True)
    return _whole("|".join(map(re.escape, longest_first)) or "(?!)")


def _whole(words: str) -> str:
    """A pattern for `words` with no letter on either side."""
    return rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])"
