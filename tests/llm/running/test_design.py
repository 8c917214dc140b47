import json
import re

import pytest

from subrational import SubrationalError, _files, experiments, llm
from subrational.llm.running.design import make_design, read_own
from subrational.tables.yaml_text import parse_yaml
from support.fake_server import FakeServer

OWN = """\
personas:
  café_owner:
    system: You run a café.
    traits: {age: 50}
  80: You are eighty.
wordings:
  blunt:
    situation: Split $10? Answer with yes or no.
    question: You get ${offer}.
    accept: yes
    reject: no
"""
AS_JSON = json.dumps(parse_yaml(OWN), indent="\t")


@pytest.fixture
def design(tmp_path):
    def read(content, chapter="ultimatum"):
        path = tmp_path / "own.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        llm.record(chapter, "fake", local=True, prompts=path, cache=tmp_path, dry_run=True)
        own, _ = read_own(path, experiments.get(chapter))
        return make_design(experiments.get(chapter), own=own)

    return read


@pytest.mark.parametrize("text", [OWN, AS_JSON])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(design, text, encoding):
    read = design(text.replace("\n", "\r\n").encode(encoding))
    assert read.personas["café_owner"] == experiments.Persona("You run a café.", {"age": 50})
    assert list(read.personas)[3:] == ["hard_up", "café_owner", "80"]
    assert (read.wordings["blunt"].accept, read.wordings["blunt"].reject) == ("yes", "no")


def test_numbers_and_flags_in_a_wording_stay_as_typed(design):
    wording = design("wordings: {a: {like: classic, accept: True, reject: 00}}").wordings["a"]
    assert (wording.accept, wording.reject) == ("True", "00")


def test_like_changes_only_what_is_given(design):
    own = "wordings: {short: {like: classic, loser: {question: 'Chance: {percent}%.'}}}"
    wordings = design(own, "gamble").wordings
    assert wordings["short"].winner == wordings["classic"].winner
    assert wordings["short"].loser.situation == wordings["classic"].loser.situation
    assert wordings["short"].loser.question == "Chance: {percent}%."


@pytest.mark.parametrize("chapter", experiments.names())
def test_every_chapter_s_wording_can_be_copied(design, chapter):
    name, wording = next(iter(experiments.get(chapter).wordings.items()))
    assert design(f"wordings: {{copy: {{like: {name}}}}}", chapter).wordings["copy"] == wording


def test_the_manual_s_example_is_recorded(tmp_path):
    page = (_files.ROOT / "book" / "your-model.md").read_text()
    (tmp_path / "own.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    own = {"prompts": tmp_path / "own.yaml", "personas": "retired", "wordings": "colleague"}
    with FakeServer("Yes.") as server:
        llm.record("ultimatum", "fake", base_url=server.url, cache=tmp_path, samples=1, **own)
    table = llm.load("ultimatum", "fake", cache=tmp_path)
    assert table[["age", "action"]].to_numpy().tolist() == [[70, 1]] * 11


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must be a mapping"),
        ("personas:", "no personas and no wordings"),
        ("persona: {a: b}", "Did you mean 'personas'"),
        ("personas: [a", "own.yaml.*line 1"),
        ("personas: {a: b, a: c}", "'a' appears twice"),
        ("personas: {fair: b}", "'fair' is taken"),
        ("personas: {a: {traits: {}}}", "needs a text"),
        ("personas: {a: {system: b, traits: {x: [1]}}}", "numbers or text"),
        ("personas: {a: {system: b, traits: {x: .nan}}}", "numbers or text"),
        ("personas: {a: {system: b, traits: {offer: 1}}}", "'offer' cannot name"),
        ("personas: {a: {system: b, traits: {pot: 80}}}", "'pot' cannot name"),
        ("personas: {a: {system: b, traits: {weight: 80}}}", "'weight' cannot name"),
        ("wordings: {a: {situation: b}}", "question: Field required"),
        ("wordings: {a: {like: classic, questoin: b}}", "Did you mean 'question'"),
        ("wordings: {a: {like: clasic}}", "Did you mean 'classic'"),
        ("wordings: {a: {like: classic, question: '{amount}'}}", "{offer}, {kept}"),
        ("wordings: {a: {like: classic, question: 'Well?'}}", "cannot follow the offer"),
        ("wordings: {a: {like: classic, question: '{offer'}}", "brace twice"),
        ("wordings: {a: {like: classic, accept: Reject}}", "must differ.*'Reject'"),
        pytest.param("personas: " + "[" * 2000, "limit of 20 levels", id="too deep"),
        pytest.param(
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "aliases written out",
            id="aliases",
        ),
        ("personas: &a {b: *a}", "aliases written out"),
        pytest.param("#" * 1_000_001, "over the limit", id="too large"),
    ],
)
def test_a_mistake_is_named(design, content, message):
    with pytest.raises(SubrationalError, match=message):
        design(content)


def test_a_gambler_s_role_must_be_known(design):
    with pytest.raises(SubrationalError, match=r"trait role.*winner, loser"):
        design("personas: {a: {system: You are bold., traits: {role: banker}}}", "gamble")
