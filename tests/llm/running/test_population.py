import pytest

from subrational import SubrationalError, llm
from subrational.errors import SubrationalWarning
from subrational.llm.store.table import roles
from support.fake_server import FakeServer

TEMPLATE = "You are {Age} years old, number {id}."


@pytest.fixture
def server():
    with FakeServer("accept") as fake:
        yield fake


@pytest.fixture
def record(server, tmp_path):
    def run(size, chapter="ultimatum", cache="cache", template=TEMPLATE, text=None, **options):
        rows = (f"{n},{20 + n // 4},{('winner', 'loser')[n % 2]},{60 + n}" for n in range(size))
        path = tmp_path / "town.csv"
        path.write_text(text or "\n".join(["id,age,role,weight", *rows]))
        options = {"wordings": "classic", "base_url": server.url} | options
        cache = tmp_path / cache
        llm.record(chapter, "fake", population=path, template=template, cache=cache, **options)
        return llm.load(chapter, "fake", cache=cache)

    return run


def casting(table):
    return sorted(table[["offer", "respondent", "persona"]].to_numpy().tolist())


@pytest.mark.parametrize("size", [11, 22, 55])
def test_the_usual_requests_are_spread_evenly(record, server, size):
    table = record(size)
    assert len(server.requests) == 110
    assert set(table["persona"].value_counts()) == {110 // size}
    assert set(table.groupby("offer")["persona"].nunique()) == {10}


def test_columns_become_traits(record):
    row = record(11, samples=1, traits="Weight").set_index("persona").loc["town/6"]
    assert row["system"] == "You are 21 years old, number 5."
    assert [row[name] for name in ("population", "age", "own_weight", "weight")] == [
        *("town", 21, 65, 1)
    ]


def test_an_interrupted_recording_casts_as_a_whole_one_does(record):
    whole = record(7, cache="whole", samples=3)
    record(7, samples=2, max_requests=9)
    assert casting(record(7, samples=3)) == casting(whole)


def test_a_changed_design_asks_for_nothing_twice(record, server):
    first = record(7, samples=2)
    table = record(9, samples=2, wordings=["swapped", "classic"])
    assert len(server.requests) == 44
    assert casting(table[table["wording"] == "classic"]) == casting(first)


def test_a_trait_that_changes_the_question_is_heeded(record):
    table = record(10, "gamble", samples=4)
    assert table.groupby("prompt")["role"].nunique().max() == 1
    assert set(table["role"].value_counts()) == {10}


def test_a_member_plays_a_whole_game(record, server, game):
    server.answer = "J"
    table = record(3, game, samples=3)
    assert (
        table.groupby("respondent")["persona"].agg(["nunique", "size"]).to_numpy().tolist()
        == [[1, 6]] * 3
    )


def test_the_experiment_s_personas_are_asked_only_by_name(record):
    table = record(11, samples=1, personas="fair")
    assert set(table.loc[table["population"].isna(), "persona"]) == {"fair"}


def test_a_population_is_one_persona_in_the_sensitivity(record, server):
    server.answer = lambda request: "reject" if "reject or" in str(request) else "accept"
    with pytest.warns(SubrationalWarning, match="reach 22 of the 200 members"):
        table = record(200, samples=1, wordings=["classic", "swapped"])
    moved = llm.sensitivity(table).set_index("factor")
    assert moved["distance"].to_dict() == {"state": 0, "swapped": 1}
    assert moved["comparisons"].to_dict() == {"state": 55, "swapped": 11}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"template": "You are {agee}."}, "town.csv.*Did you mean 'age'"),
        ({"template": "You are {age.real}."}, "Unknown column"),
        ({"template": "You are old."}, "must name a column"),
        ({"template": "You are {age."}, "must name a column"),
        ({"text": "id,age\n1,30\n2,\n3,40"}, "Line 3 has no age"),
        ({"text": "id,age\n1,30\n2,#REF!"}, "#REF!"),
        ({"traits": "rol"}, "for --trait.*Did you mean 'role'"),
    ],
)
def test_a_mistake_is_named_before_any_request(record, server, options, message):
    with pytest.raises(SubrationalError, match=message):
        record(2, **options)
    assert not server.requests


TOWN = "name,email,age,region\nAda Byron,ada@example.org,34,north\nBo Chen,bo@example.org,61,south"
AGED = {"template": "You are {age}.", "samples": 1}


def test_only_the_columns_used_or_named_are_stored(record, tmp_path):
    assert "region" not in record(2, text=TOWN, **AGED)
    assert set(record(2, text=TOWN, traits="region", **AGED)["region"]) == {"north", "south"}
    stored = "".join(path.read_text() for path in (tmp_path / "cache").glob("*/*"))
    assert "Byron" not in stored and "example.org" not in stored


@pytest.mark.parametrize(("chapter", "trait"), [("procrastination", "gpa"), ("marshmallow", "age")])
def test_a_chapter_s_trait_is_not_stored_unless_it_is_used(record, server, chapter, trait):
    server.answer = "1"
    options = {"text": f"job,{trait}\nnurse,3", "template": "You are a {job}.", "samples": 1}
    assert trait not in record(1, chapter, **options)
    assert set(record(1, chapter, traits=trait, **options)[trait]) == {3}


def test_a_row_is_sent_as_typed_and_its_traits_are_numbers(record):
    text = 'zip,income,tax\n02134,"$45,000",25%\n94110,"$9,500",7.50%'
    table = record(2, text=text, template="{zip} {income} {tax}", samples=1)
    assert set(zip(table["system"], table["zip"], table["income"], strict=True)) == {
        ("02134 $45,000 25%", "02134", 45000),
        ("94110 $9,500 7.50%", "94110", 9500),
    }


def test_a_column_named_like_a_state_or_a_parameter_gets_a_prefix(record):
    table = record(1, text="age,offer,pot\n30,77,99", traits=["offer", "pot"], **AGED)
    assert sorted(table["offer"]) == [*range(11)] and table.attrs["settings"] == {"pot": 10}
    assert table[["own_offer", "own_pot"]].drop_duplicates().to_numpy().tolist() == [[77, 99]]


def test_the_file_counts_as_it_now_is(record, server):
    options = AGED | {"traits": "region"}
    whole = record(2, text=TOWN, **options)
    corrected = record(2, text=TOWN.replace("north", "east"), **options)
    assert set(corrected["region"]) == {"east", "south"} and len(server.requests) == 11
    assert record(2, text=TOWN, **options).equals(whole)

    shorter = record(1, text=TOWN.rpartition("\n")[0], **options)
    assert set(shorter["persona"]) == {"town/1"} and sorted(shorter["offer"]) == [*range(11)]
    assert len(server.requests) == 11 + (whole["persona"] == "town/2").sum()
    assert set(record(2, text=TOWN, **options)["persona"]) == {"town/1", "town/2"}
    with pytest.raises(SubrationalError, match=r"another text for 'town/1'.*'You are 35\.'"):
        record(2, text=TOWN.replace("34", "35"), wordings="swapped", **options)


def test_a_population_and_a_persona_of_one_name_stay_apart(record):
    table = record(2, text=TOWN, personas={"town": "You are the town."}, **AGED)
    assert roles(table).value_counts().to_dict() == {"town": 11, "town (population)": 11}
