from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM

from subrational import SubrationalError, llm
from subrational.llm.backends import spelling
from subrational.llm.backends.huggingface import Checkpoint
from subrational.llm.backends.logits import LocalModel
from subrational.llm.questions import Question

BASE = Question(
    "p", "w", {}, "Be brief.", "Pick a day from 1 to 10.", {"1": 1, "10": 10}, stub="Day"
)


@pytest.fixture(scope="module")
def loaded(small_model):
    """The tokenizer, and its word list, made once for all the models that these tests make."""
    tokenizer = Checkpoint(small_model).tokenizer()
    continuations = spelling._word_continuations(tokenizer)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Checkpoint, "tokenizer", lambda self: tokenizer)
        patch.setattr(spelling, "_word_continuations", lambda tokenizer: continuations)
        yield tokenizer


@pytest.fixture(scope="module")
def plain(small_model, loaded):
    """The tokenizer, the network as the library loads it, and the tokens that lengthen a word."""
    tokenizer = loaded
    pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    lengthens = [tokenizer.convert_tokens_to_string([piece])[:1].isalnum() for piece in pieces]
    network = AutoModelForCausalLM.from_pretrained(small_model, dtype=torch.float32)
    return tokenizer, network, torch.tensor(lengthens)


def plain_probability(plain, question, text):
    """The chance that `text` follows the stub and ends there, from one ordinary forward pass."""
    tokenizer, network, lengthens = plain
    chat = tokenizer.apply_chat_template(
        question.messages, add_generation_prompt=True, tokenize=False
    )
    start = len(tokenizer(chat + question.stub).input_ids)
    tokens = tokenizer(chat + question.stub + text).input_ids
    with torch.inference_mode():
        chances = network(torch.tensor([tokens])).logits[0].double().softmax(-1)
    steps = [chances[place - 1, tokens[place]] for place in range(start, len(tokens))]
    return float(torch.stack(steps).prod() * (1 - chances[-1, lengthens].sum()))


@pytest.mark.parametrize(
    ("stub", "spellings"),
    [
        ("Day", {"1": [" 1"], "10": [" 10"], "2": [" 2"]}),
        ("Answer:", {"accept": [" accept", " Accept"], "reject": [" reject", " Reject"]}),
        ("", {"A": ["A"], "today": ["today", "Today"]}),
        ("I pay $", {"5": ["5"], "50": ["50"]}),
    ],
)
def test_one_pass_agrees_with_a_pass_for_each_spelling(small_model, plain, stub, spellings):
    question = replace(BASE, stub=stub, options=dict.fromkeys(spellings, 0))
    choices = LocalModel(small_model).choose(question)
    expected = {
        option: sum(plain_probability(plain, question, text) for text in texts)
        for option, texts in spellings.items()
    }
    assert choices.probabilities == pytest.approx(expected, rel=1e-3)
    assert choices.leftover == pytest.approx(1 - sum(expected.values()), abs=1e-3)


def test_an_option_that_starts_another_is_not_counted_twice(small_model, loaded):
    model = LocalModel(small_model)
    alone = model.choose(replace(BASE, options={"1": 1})).probabilities
    both = model.choose(replace(BASE, options={"1": 1, "1.5": 1.5})).probabilities
    assert both["1.5"] > 0 and sum(both.values()) == pytest.approx(alone["1"], rel=1e-4)


def test_interleaved_prefixes_are_reused_and_change_nothing(small_model, loaded):
    reusing, rereading = LocalModel(small_model), LocalModel(small_model)
    for turn in range(3):
        for seat in ("You sit on the left.", "Take the right-hand chair."):
            question = replace(BASE, system=seat, prompt=BASE.prompt + " Again." * turn)
            before = reusing.tree.tokens_read
            rereading.tree.forget()
            fresh = rereading.choose(question).probabilities
            assert reusing.choose(question).probabilities == pytest.approx(fresh, rel=1e-3)
            assert (reusing.tree.tokens_read - before < 16) == (turn > 0)


def test_written_replies_are_seeded_and_greedy_ones_match_the_library(small_model, plain):
    tokenizer, network, _ = plain
    question = replace(BASE, marker="Final:")
    model = LocalModel(small_model, max_tokens=4)
    first, again, other = (model.ask(question, seed) for seed in (1, 1, 2))
    assert first == again != other
    greedy = LocalModel(small_model, temperature=0, max_tokens=4).ask(question)
    prompt = tokenizer.apply_chat_template(
        question.messages, add_generation_prompt=True, return_tensors="pt"
    )
    tokens = network.generate(**prompt, do_sample=False, max_new_tokens=4)[0, -4:]
    assert (greedy.reply, greedy.finish_reason) == (tokenizer.decode(tokens), "length")


def test_a_prompt_past_the_context_is_refused(small_model, loaded):
    with pytest.raises(SubrationalError, match="can attend to 8192"):
        LocalModel(small_model).choose(replace(BASE, prompt="word " * 9000))


def test_a_game_plays_the_same_when_interrupted(small_model, loaded, game, tmp_path):
    options = {"local": True, "samples": 2}
    llm.record(game, small_model, cache=tmp_path / "whole", **options)
    assert llm.record(
        game, small_model, cache=tmp_path / "parts", max_requests=1, **options
    ).missing
    llm.record(game, small_model, cache=tmp_path / "parts", **options)
    whole, parts = (
        llm.load(game, small_model, cache=tmp_path / name) for name in ("whole", "parts")
    )
    assert len(whole) == 24 and list(whole["played"]) == list(parts["played"])
    assert list(whole["weight"]) == pytest.approx(list(parts["weight"]), abs=1e-4)


def test_moves_are_drawn_from_the_probabilities_apart_for_each_seat(
    small_model, loaded, game, tmp_path
):
    report = llm.record(game, small_model, local=True, samples=150, cache=tmp_path)
    assert report.requests <= 1 + 4 + 16
    table = llm.load(game, small_model, cache=tmp_path).query("action == 1")
    assert table["played"].mean() == pytest.approx(table["weight"].mean(), abs=0.04)
    moves = table.pivot(index=["respondent", "round"], columns="side", values="played")
    assert (moves[0] != moves[1]).any()


def test_expected_questions_share_a_pass_and_a_faulty_one_waits_its_turn(small_model, loaded):
    first, last = (replace(BASE, prompt=f"{BASE.prompt} {word}") for word in ("Now.", "Please."))
    faulty = replace(BASE, options={})
    model = LocalModel(small_model)
    alone = model.choose(last).probabilities
    model.tree.forget()
    model.expect([first, faulty, first, last])
    model.choose(first)
    read = model.tree.tokens_read
    assert model.choose(last).probabilities == pytest.approx(alone, abs=1e-5)
    assert model.tree.tokens_read == read
    with pytest.raises(SubrationalError, match="needs options"):
        model.choose(faulty)


@pytest.mark.parametrize(("precision", "within"), [("bfloat16", 0.02), ("int8", 0.05)])
def test_a_lower_precision_is_close_and_is_stored(small_model, plain, precision, within):
    question = replace(BASE, stub="Answer: day", options={"1": 1})
    choices = LocalModel(small_model, precision=precision).choose(question)
    error = abs(choices.probabilities["1"] - plain_probability(plain, question, " 1"))
    assert 1e-6 < error < within and choices.precision == precision


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"precision": "float8"}, "Unknown precision 'float8'"),
        ({"precision": "int8", "device": "cuda"}, "int8 runs only on the device 'cpu'"),
        ({"device": "cuda:99"}, "no device 'cuda:99'.*Choose from: cpu"),
        ({"device": "abacus"}, "no device 'abacus'"),
    ],
)
def test_what_cannot_run_is_refused_before_anything_is_loaded(game, tmp_path, options, cause):
    with pytest.raises(SubrationalError, match=cause):
        llm.record(game, str(tmp_path / "no model"), local=True, cache=tmp_path, **options)


def test_a_folder_has_the_revision_of_its_weights(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"one")
    revision = Checkpoint(str(tmp_path)).revision()
    assert Checkpoint(str(tmp_path), revision).revision() == revision
    (tmp_path / "model.safetensors").write_bytes(b"two")
    with pytest.raises(SubrationalError, match=f"not {revision}"):
        Checkpoint(str(tmp_path), revision).revision()
