"""The tree on tiny random networks of other families than the shipped models'."""

import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from subrational import SubrationalError
from subrational.llm.backends import token_tree
from subrational.llm.backends.huggingface import Checkpoint
from subrational.llm.backends.logits import _context_length
from subrational.llm.backends.token_tree import TokenTree

SIZE = {"vocab_size": 50, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 8}
FAMILIES = ["qwen2", "gemma3_text", "phi3", "granite", "olmo2", "smollm3"]


def tiny(family, **more):
    tokens = {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0}
    config = AutoConfig.for_model(family, initializer_range=0.3, **SIZE, **HEADS, **tokens, **more)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return AutoModelForCausalLM.from_config(config).eval()


def reloaded(network, folder, precision):
    network.save_pretrained(folder)
    checkpoint = Checkpoint(str(folder))
    network = checkpoint.network("auto")
    checkpoint.convert(network, precision, torch.device("cpu"), range(20))
    return network


@torch.inference_mode()
def plain(network, prompt, branches):
    return torch.stack(
        [network(torch.tensor([prompt + each])).logits[0, -1] for each in [(), *branches]]
    )


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "int8"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_tree_after_a_kept_opening_gives_the_plain_logits(family, precision, tmp_path):
    network = tiny(family)
    asked = [((1, 2, 3, 4, 5, 6), [(7,), (7, 8), (9,), (9, 8)]), ((1, 2, 3, 4, 5, 9), [])]
    tree = TokenTree(reloaded(network, tmp_path, precision))
    tree.add((1, 2, 3, 4), [(5,), (30,)])
    tree.read()
    for each in asked:
        tree.add(*each)
    expected = torch.cat([plain(network, *each) for each in asked])
    error = (torch.cat(tree.read()) - expected).norm() / expected.norm()
    assert error < 1e-5 if precision == "float32" else 1e-5 < error < 0.05
    assert tree.tokens_read == 6 + 2 + 4 + 1


@pytest.mark.parametrize("kept_bytes", [0, 2_000, 10**6])
def test_any_prompts_in_any_batches_give_the_plain_logits(kept_bytes, monkeypatch):
    monkeypatch.setattr(token_tree, "_KEPT_BYTES", kept_bytes)
    network, rng = tiny("qwen2"), random.Random(0)
    tree = TokenTree(network)
    for _ in range(15):
        # With two tokens, one prompt is often another's opening, or one of its branches.
        asked = [
            (tuple(rng.choices([1, 2], k=rng.randint(1, 7))), [(1,), (1, 2)][: rng.randint(0, 2)])
            for _ in range(rng.randint(1, 4))
        ]
        for each in asked:
            tree.add(*each)
        for logits, each in zip(tree.read(), asked, strict=True):
            torch.testing.assert_close(logits, plain(network, *each), atol=1e-4, rtol=1e-4)


def test_what_the_mask_cannot_express_is_refused():
    assert _context_length("tiny", tiny("gemma3_text", sliding_window=16)) == 16
    with pytest.raises(SubrationalError, match="not a plain attention model"):
        _context_length("tiny", tiny("bloom"))
