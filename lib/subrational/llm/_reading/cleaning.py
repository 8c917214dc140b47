"""Takes thoughts and decoration out of a reply. Every step is linear in the reply's length."""

import re
import unicodedata
from itertools import takewhile

from subrational.llm._reading.phrases import ADDRESSING, NAMING, OWN_NAME

# Every other way to mark an answer, such as a box or a tag, is rewritten as this.
LABEL = "Answer: "

_THOUGHT = r"(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratchpad|reflection)"
_THOUGHT_MARK = re.compile(
    rf"(?P<close>[<\[◁]\|?(?:/|end_(?:of_)?)(?:\w{{1,9}}:)?{_THOUGHT}\|?[>\]▷]"
    r"|<channel\|>|<\|channel\|>final|assistantfinal|\.\.\.done thinking\.|here is my response:)"
    rf"|[<\[◁]\|?(?:(?:start|begin)_(?:of_)?)?(?:\w{{1,9}}:)?{_THOUGHT}\|?[>\]▷]"
    r"|<\|channel\|?>(?:thought|analysis)|\A\s{0,9}analysis(?=(?-i:[A-Z]))"
    r"|\A\s{0,9}(?:thinking\.\.\.\n(?=[\s\S]*done thinking)|here is my thought process:)",
    re.I,
)
_SPECIAL_TOKEN = re.compile(
    r"<[|｜][^<>\n]{1,40}[|｜]>|<\w{1,20}\|>|</?s>|<(?:eos|(?:end|start)_of_turn)>|\[/?INST\]"
)
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,200}~~|<(del|strike)>[^<]{0,200}</\1>")
_BOXED = re.compile(
    r"(?:(?i:answer is|answer:)[ $*:\\(\[\n]{0,12})?\\boxed ?\{((?:[^{}]|\{[^{}]{0,99}\}){0,99})\}"
)
_ANSWER_TAG = re.compile(r"<(?:final_?)?(?:answer|decision|choice)>\s*", re.I)
# Role play, as in "*frowns at the offer*", is a sentence of its own.
_ASIDE = re.compile(r"(?:^|(?<=[.!?] ))\*([^*\n]{1,200})\*(?=$| [A-Z*\"]|(?<=[a-z]\*) \.\.)", re.M)
_MARKUP = re.compile(
    r"\\(?:text|math)[a-z]*|\\[()\[\],; ]|</?[a-z_]{1,20}>|```[a-z]*|^ ?(?:>|[•+] |- (?![$€£]?\d))"
    r"|\bUS(?=\$)|(?<!\w)'|'(?!\w)",
    re.M,
)
_BECAUSE = re.compile(r"(?<!\w)(?:'cause|'?c[ou]z)\b", re.I)
_DECORATION = '*_`#"“”„«»「」『』{}[]【】\\$€£¥₹¡¿'
_SIGNS = str.maketrans("’‘−‐‑。、،।؟", "''---.,,.?")
_NAME = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]{2,})*")
_WORDS = re.compile(rf"{_NAME.pattern}(?: {_NAME.pattern}){{0,3}}")
# Digits that these separate must not run together once the decoration goes, as in 5*2 or 2².
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[*\\$€£{}\[\]]+(?=\d)")
_EXPONENT = re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹])")
_DASH_AS_MINUS = re.compile(r"(?<![\w.)!] )(?<![\w.)!])[–—](?=\d)")
_UNSPACED_STOP = re.compile(r"(?<=[^\x00-\x7f])([.!?])(?=[^\s.!?])")


def without_thoughts(text: str) -> str:
    """What the model says aloud. A closing mark alone ends a thought that the template opened."""
    said: list[str] = []
    position, thinking = 0, False
    for mark in _THOUGHT_MARK.finditer(text):
        if not thinking:
            said.append(text[position : mark.start()])
            if mark["close"]:
                said.clear()
        position, thinking = mark.end(), not mark["close"]
    if not thinking:
        said.append(text[position:])
    return _SPECIAL_TOKEN.sub("\n", "\n".join(said)).strip()


def names_in(persona: str) -> tuple[str, ...]:
    """The names that a description gives its persona: each whole name, and then its parts."""
    for naming in (*NAMING.finditer(persona), *ADDRESSING.finditer(persona)):
        words = _WORDS.match(persona, naming.end())
        parts = [*takewhile(lambda word: word[0].isupper(), words[0].split() if words else [])]
        if parts := [part for part in parts if len(part) > 1]:
            return (" ".join(parts), *parts)
    return ()


def with_own_name(text: str, names: tuple[str, ...]) -> str:
    """`text` with the persona called `OWN_NAME`, and anyone else of that name called Someone."""
    if not names:
        return text
    if OWN_NAME not in names:
        text = re.sub(rf"\b{OWN_NAME}\b", "Someone", text, flags=re.I)
    spellings = "|".join(re.escape(each) for name in names for each in (name, name.upper()))
    return re.sub(rf"\b(?:(?:Dr|Mrs?|Ms|Prof)\.? )?(?:{spellings})\b", OWN_NAME, text)


def normal(text: str) -> str:
    """One spelling for each sign, digit and space."""
    # Keeps the full stop of an unspaced script from passing for a decimal point.
    text = _EXPONENT.sub("^", text.replace("。", ". "))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    return re.sub(r"[^\S\n]+", " ", text)


def plain(text: str) -> str:
    """Normal text without Markdown, LaTeX, quotes, currency signs or emoji."""
    text = _BOXED.sub(rf"\n{LABEL}\1\n", _STRUCK_OUT.sub("", text).replace("{,}", ","))
    text = _ASIDE.sub(r"\n\1.\n", _ANSWER_TAG.sub(f"\n{LABEL}", text))
    text = _BETWEEN_DIGITS.sub(" ", _MARKUP.sub("", _BECAUSE.sub("because", text)))
    text = text.translate({ord(sign): _plain_sign(sign) for sign in set(text)})
    text = _UNSPACED_STOP.sub(r"\1 ", _DASH_AS_MINUS.sub("-", text))
    return re.sub(r" +", " ", text).strip()


def _plain_sign(sign: str) -> str:
    kind = unicodedata.category(sign)
    if sign in _DECORATION or kind == "Cf" or sign in "\ufe0f\u20e3":
        return ""
    return " " if kind in ("So", "Sk") else sign
