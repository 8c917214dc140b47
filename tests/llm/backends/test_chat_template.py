from dataclasses import replace

import pytest
from transformers import AutoTokenizer

from subrational import SubrationalError
from subrational.llm.backends.chat_template import ChatTemplate
from subrational.llm.questions import Question

QUESTION = Question("p", "w", {}, "Be Sam.", "Wait?", {"yes": 1})
TURNS = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}[assistant]"
SHOWN = "[system]Be Sam.[user]Wait?[assistant]"


@pytest.fixture(scope="module")
def render(small_model):
    tokenizer = AutoTokenizer.from_pretrained(small_model)

    def render(template, question=QUESTION):
        tokenizer.chat_template = template
        return ChatTemplate("tiny", tokenizer).render(question)

    return render


@pytest.mark.parametrize(
    ("clock", "date"),
    [
        ("{{ strftime_now('%d %B %Y') }}", "01 July 2025"),
        ("{% set s = 'On ' + strftime_now('%b %-d, %y') + '.' %}{{ s }}", "On Jul 1, 25."),
        (
            "{% if strftime_now is defined %}{{ strftime_now('%F %H:%M') }}{% endif %}",
            "2025-07-01 00:00",
        ),
        ("  {% if true %}\n{{ strftime_now('%A')[:3] }}{% endif %}", "Tue"),
    ],
)
def test_the_date_is_always_the_same(render, clock, date):
    assert render(clock + TURNS) == date + SHOWN


@pytest.mark.parametrize(
    ("start", "added"),
    [
        ("<think>", "\n</think>\n\n"),
        ("<think>\nOkay.", "\n</think>\n\n"),
        ("<thought>", "\n</thought>\n\n"),
        ("<seed:think>", "\n</seed:think>\n\n"),
        ("[THINK]", "\n[/THINK]\n\n"),
        ("<think>\n\n</think>", ""),
        ("<|START_THINKING|><|END_THINKING|>", ""),
        ("<|nothink|>", ""),
        ("", ""),
    ],
)
def test_an_open_thought_is_closed(render, start, added):
    assert render(TURNS + start) == SHOWN + start + added


def test_a_thought_with_no_known_end_is_refused(render):
    with pytest.raises(SubrationalError, match=r"opens a thought with <\|START_THINKING.*base-url"):
        render(TURNS + "<|START_THINKING|>")


def test_a_tag_before_the_reply_opens_no_thought(render):
    question = replace(QUESTION, system="", prompt="Is <think> a tag?")
    assert render("Use <think>." + TURNS, question).endswith("a tag?[assistant]")


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TURNS,
        TURNS.replace("in messages", "in messages if m.role != 'system'"),
    ],
    ids=["refused", "dropped"],
)
def test_with_no_system_role_the_persona_opens_the_question(render, template):
    assert render(template) == "[user]Be Sam.\n\nWait?[assistant]"
    assert render(template, replace(QUESTION, system="")) == "[user]Wait?[assistant]"


@pytest.mark.parametrize(
    ("template", "cause"),
    [(None, "no chat template"), ("{{ raise_exception('Tools only') }}", "Tools only.*base-url")],
)
def test_a_template_that_takes_no_question_is_named(render, template, cause):
    with pytest.raises(SubrationalError, match=cause):
        render(template)
