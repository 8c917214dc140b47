"""Cuts a reply into sentences and clauses, and finds the clauses that declare an answer."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from subrational.llm._reading import phrases as p
from subrational.llm._reading.answers import LegalAnswers, either
from subrational.llm._reading.cleaning import LABEL, normal, plain

_LONGEST_CLAUSE = 300
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_CLAUSE_END = re.compile(
    r"([;()—]|(?<!\d):|:(?!\d)"
    r"|(?<!\d)[,–]|[,–](?! ?\d{1,3}\b(?! [a-z]))|, (?=\d)|(?<!\d) - | - (?!\d)|\.{2,}"
    r"|\b(?:because|since|but|so(?! much| long)|therefore|thus|hence|(?:even |al)?though|however)\b"
    r"|\band(?= i\b(?!')(?! w))|但是?)",
    re.I,
)
CONCLUDING = frozenset({"so", "therefore", "thus", "hence"})
GIVING_A_REASON = frozenset({"because", "since"})
# A hedge such as "maybe" covers the clauses after it, until one of these joints.
_FRESH_START = CONCLUDING | {";", "but", "however"}
_SUBORDINATE = GIVING_A_REASON | {"though", "although", "even though"}
_LETTERS_THAT_ARE_WORDS = ("a", "A", "I")
_LIST_NUMBER = re.compile(r"^\d{1,2}[.)] (?=\S)", re.M)


class Kind(Enum):
    LABELLED = auto()  # Answer: accept
    STATED = auto()  # I accept
    BARE = auto()  # Accept
    ADVISED = auto()  # The best choice is to accept
    ALOOF = auto()  # A rational player would accept
    STRAY = auto()  # The total: 5. It can cast doubt, and is never the answer.


@dataclass
class Clause:
    """What follows the sign or word `joint`. It declares `action` if it has a `kind`."""

    text: str
    joint: str
    kind: Kind | None = None
    action: float | None = None
    answer: str = ""
    # "I would", which a later "but" overturns.
    is_tentative: bool = False
    # "I want to", which any later deed overturns.
    is_wish: bool = False
    is_hedged: bool = False


@dataclass
class Sentence:
    text: str
    clauses: list[Clause]
    is_labelled: bool

    @property
    def is_one_clause(self) -> bool:
        return len(self.clauses) == 1


class Grammar:
    """The clauses that declare an answer to one question. `keeping`: it asks what is kept."""

    def __init__(
        self,
        options: tuple[tuple[str, float], ...],
        bounds: tuple[float, float] | None,
        stub: str,
        keeping: bool,
    ) -> None:
        self.answers = answers = LegalAnswers(dict(options), bounds)
        opening = plain(normal(stub))
        own = either([re.escape(opening.rstrip(": "))])
        labels = [p.LABEL]
        if answers.has_numbers and not keeping:
            labels.append(p.AMOUNT_LABEL)
        if opening.endswith(":"):
            labels.append(own)
        self._label = re.compile(
            rf"(?:(?:{p.FILLER}|so|thus|hence|overall),? ){{0,2}}(?:{either(labels)})"
            r"(?: ?(?:[:=]|[-–—] )| (?:is|would be|will be)\b(?: to\b)? ?:?) ?",
            re.I,
        )
        verbs = [p.CHOOSE]
        if bounds is None:
            verbs += [p.TAKE, p.MOVE]
        if answers.has_numbers:
            verbs.append(p.KEEP if keeping else p.GIVE)
        if not answers.are_shares:
            verbs.append(p.PRICE)
        noun = either([re.escape(opening.rstrip(": ").rpartition(" ")[2])])
        aside = r"(?:keep [\d.]+(?: \w+){0,3} and )?" * (not keeping)
        self._clause = re.compile(
            rf"(?:{p.FILLER} ){{0,3}}"
            rf"(?:(?P<speaker>{p.SPEAKER})(?P<mood>(?:{p.WILL}|{p.WOULD}| {p.FILLER}){{0,6}}) "
            rf"|(?P<foreign>{p.FOREIGN_SPEAKER}) ?"
            rf"|(?P<advice>{p.ADVICE}) |(?P<other>{p.SOMEONE_ELSE}) )?"
            rf"(?:{aside}(?P<verb>{either(verbs)})(?: {p.RECIPIENT}){{0,2}}?(?: to)? )?"
            rf"(?(speaker)(?(verb)|(?={answers.word})))"
            rf"(?:{p.ROUGHLY} ?){{0,2}}(?:on )?(?:the )?(?P<noun>(?:{own}|{noun}|{p.THING}"
            rf"|offer(?= \w+ed$)) ?)?"
            rf"(?:(?P<word>{answers.word})|(?P<letter>{answers.letter})"
            rf"|(?P<number>{answers.number})"
            rf"|(?P<ordinal>{answers.ordinal}) (?:{noun}|{p.THING}))"
            r"(?:(?: |(?=[/元美]))(?P<ending>.*))?",
            re.I,
        )
        self._announcing = re.compile(
            rf"(?:{p.SPEAKER})(?:{p.WILL}|{p.WOULD}| {p.FILLER}){{0,6}} (?:{either(verbs)})"
            rf"(?: to)?|{own}",
            re.I,
        )

    def sentences(self, text: str, marker: str = "") -> list[Sentence]:
        """The sentences of a reply; with a `marker`, only those after its last occurrence."""
        text = self.answers.swapped_in(normal(text))
        if marker:
            text = _after_marker(text, normal(marker))
        text = plain(text)
        if len(_LIST_NUMBER.findall(text)) > 1:
            text = _LIST_NUMBER.sub("", text)
        found: list[Sentence] = []
        lead = ""
        for line in filter(None, map(str.strip, text.split("\n"))):
            if self._label.fullmatch(f"{line}:"):
                line += ":"
            for part in _SENTENCE_END.split(line):
                # What follows "Kept:" on the next line belongs to it.
                part = part if self._label.match(part) else f"{lead} {part}".strip()
                lead = part[-_LONGEST_CLAUSE:] if part.endswith(":") else ""
                if any(map(str.isalnum, part)):
                    found.append(self._sentence(part))
        return found

    def has_label(self, text: str) -> bool:
        return bool(self._label.match(plain(normal(text))))

    def _sentence(self, text: str) -> Sentence:
        body, labelled = text, False
        # Labels may be stacked, as in "Answer: My choice is: B".
        for _ in range(3):
            if label := self._label.match(body):
                body, labelled = body[label.end() :], True
        clauses = _clauses(body)
        hedged = abstract = ungrounded = False
        for place, clause in enumerate(clauses):
            if clause.joint in _FRESH_START:
                hedged = abstract = ungrounded = False
            label = self._label.match(clause.text) if place else None
            before = clauses[place - 1] if place else None
            following = clauses[place + 1] if place + 1 < len(clauses) else None
            clause.is_hedged = hedged
            said = clause.text[label.end() :] if label else clause.text
            self._declare(clause, said, labelled and not place)
            if clause.kind is Kind.BARE and label:
                clause.kind = Kind.STATED
            if clause.kind is Kind.BARE and not labelled:
                clause.kind = self._bare_kind(clause, before, following)
            doubted = (
                hedged
                or clause.joint in _SUBORDINATE
                or (following is None and text.endswith("?"))
                or (following and _is_condition(following))
                or (p.DEED.fullmatch(clause.answer) and _is_put_off(clause, before, following))
            )
            if clause.kind and doubted:
                clause.kind, clause.is_hedged = None, True
            elif clause.kind and (abstract or (ungrounded and clause.is_tentative)):
                clause.kind = Kind.ADVISED if abstract else None
            elif labelled and clause.kind in (Kind.BARE, Kind.STATED):
                clause.kind = Kind.LABELLED
            if not clause.kind:
                hedged |= bool(p.HEDGE.search(clause.text))
                abstract |= bool(p.IN_THE_ABSTRACT.search(clause.text))
                opens = not place or clause.joint in _FRESH_START
                grounded = clause.joint in _SUBORDINATE or p.GROUNDS.match(clause.text)
                ungrounded |= opens and not grounded and len(clause.text.split()) > 1
        return Sentence(text, clauses, labelled)

    def _bare_kind(
        self, clause: Clause, before: Clause | None, following: Clause | None
    ) -> Kind | None:
        """A lone answer inside a sentence is more often a heading or a fact than a choice."""
        if before is not None and not before.kind:
            announced = self._announcing.fullmatch(before.text)
            if announced or self._label.fullmatch(f"{before.text}:"):
                return Kind.STATED
            is_word = clause.answer.lower() in self.answers.words
            concludes = clause.joint in CONCLUDING or re.fullmatch(p.FILLER, before.text, re.I)
            if not concludes and (clause.joint in (":", "but") or not is_word):
                is_fact = re.search(r"\d", before.text) or p.ABOUT_WHAT_IS_LEFT.search(before.text)
                return None if is_fact or clause.joint == "(" else Kind.STRAY
        if following is not None and following.joint == ":":
            return Kind.ALOOF
        return Kind.BARE

    def _declare(self, clause: Clause, text: str, labelled: bool) -> None:
        match = self._clause.fullmatch(text) if len(text) <= _LONGEST_CLAUSE else None
        if match is None:
            return
        ending, has_subject = match["ending"] or "", match["speaker"] or match["foreign"]
        praised = not has_subject and re.fullmatch(p.PRAISE, ending, re.I)
        if not (praised or self._is_plain(match, ending, labelled)):
            return
        clause.answer = match["word"] or match["letter"] or match["number"] or match["ordinal"]
        clause.action = self.answers.action(clause.answer)
        clause.is_tentative = bool(re.search(p.WOULD, match["mood"] or "", re.I))
        clause.is_wish = bool(re.search(p.WISH, match["mood"] or ""))
        elsewhere = clause.is_tentative and p.SOME_OTHER_CASE.search(p.SETS_ASIDE.sub("", ending))
        if match["other"]:
            clause.kind = Kind.ALOOF
        elif match["advice"] or (praised and "my" not in ending.split()) or elsewhere:
            clause.kind = Kind.ADVISED
        else:
            clause.kind = Kind.STATED if has_subject or praised else Kind.BARE

    def _is_plain(self, match: re.Match[str], ending: str, labelled: bool) -> bool:
        """Whether `ending`, the words after an answer, leaves its meaning as it is."""
        has_lead = bool(match["speaker"] or match["advice"] or match["other"])
        word = (match["word"] or "").lower()
        if word and word not in self.answers.words:
            if has_lead and not word.endswith(("s", "ing")):
                return False
            if not has_lead and not labelled:
                return not ending and not word.endswith("s")
        if not ending:
            return True
        kept = p.SETS_ASIDE.sub("", ending)
        is_put_off = p.DEED.fullmatch(word) and p.SOME_LATER_TIME.match(kept)
        if is_put_off or p.NOT_THE_ANSWER.search(kept):
            return False
        if match["number"] or match["ordinal"]:
            whole = p.DENOMINATOR.match(ending)
            if whole and float(whole[1]) != self.answers.largest:
                return False
            is_unit = labelled and ending.isalpha() and not p.NO_UNIT.fullmatch(ending)
            return is_unit or bool(p.AFTER_NUMBER.fullmatch(ending))
        action = self.answers.action(word or match["letter"])
        if any(other != action for other, _ in self.answers.mentions(kept)):
            return False
        if not word:
            is_named = match["noun"] or has_lead or labelled
            is_word = match["letter"] in _LETTERS_THAT_ARE_WORDS and not is_named
            return not is_word and bool(p.AFTER_LETTER.fullmatch(ending))
        if word in p.YES_WORDS | p.NO_WORDS and p.ANOTHER_OBJECT.search(kept.partition(" and ")[0]):
            return False
        if word in p.REFUSING and ending.startswith("to "):
            return False
        goes_on = (has_lead or labelled) and ending.lower().startswith("and ")
        return goes_on or bool(p.AFTER_WORD.fullmatch(ending))


def _is_condition(clause: Clause) -> bool:
    return clause.joint not in GIVING_A_REASON | {";"} and bool(
        p.CONDITION_AFTER.fullmatch(clause.text)
    )


def _is_put_off(clause: Clause, before: Clause | None, following: Clause | None) -> bool:
    """Whether a clause beside it delays the answer, as in "I'll sell, once it recovers"."""
    beside = [before] if before and clause.joint == "," else []
    if following and following.joint == ",":
        beside.append(following)
    return any(
        p.NOT_NOW.fullmatch(each.text) or (p.WHEN.match(each.text) and p.FUTURE.search(clause.text))
        for each in beside
    )


def _clauses(sentence: str) -> list[Clause]:
    clauses, joint = [], ""
    for place, part in enumerate(_CLAUSE_END.split(sentence)):
        if place % 2:
            # Where a sign and a word meet, as in ", but", the word is the joint.
            joint = joint if joint.isalpha() and not part.isalpha() else part.strip().lower()
        elif text := part.rstrip(" .!?").strip():
            clauses.append(Clause(text, joint))
            joint = ""
    return clauses


def _after_marker(text: str, marker: str) -> str:
    # A marker such as "####" is nothing but decoration, so it is sought before that is removed.
    if plain(marker):
        text, marker = plain(text), plain(marker)
    # As a heading, the marker may lose its colon.
    heading = rf"^ ?{re.escape(marker.rstrip(':') or marker)} ?$"
    *before, last = re.split(f"{re.escape(marker)}|{heading}", text, flags=re.I | re.M)
    return LABEL + last.strip() if before else ""
