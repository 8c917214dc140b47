import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from subrational import SubrationalError
from subrational.llm.backends import int8
from subrational.llm.backends.int8 import Int8Linear


def layer_and_inputs(width=512):
    generator = torch.Generator().manual_seed(0)
    weight, bias, inputs = (
        torch.randn(shape, generator=generator) for shape in [(96, width), (96,), (400, width)]
    )
    return weight, bias, inputs


def errors(weight, bias, inputs):
    """Each token's error, as a share of how much an ordinary token's outputs vary."""
    exact = inputs @ weight.T + bias
    rounded = Int8Linear(weight.clone(), bias, inputs[:80])(inputs[None])[0]
    return (rounded - exact).norm(dim=1) / exact[1:].std(0).norm()


@pytest.mark.parametrize("width", [512, 200, 75])
def test_inputs_are_rounded_to_eight_bits_not_seven(width):
    assert 0.001 < errors(*layer_and_inputs(width)).mean() < 0.012


def test_outlying_channels_and_a_huge_first_token_spoil_nothing():
    weight, bias, inputs = layer_and_inputs()
    inputs[:, [3, 77]] += 300
    inputs[0, 5] = 5000
    assert errors(weight, bias, inputs).max() < 0.03


def test_a_token_is_not_spoilt_by_a_large_one_in_the_same_pass():
    weight, _, inputs = layer_and_inputs()
    layer = Int8Linear(weight.clone(), None, inputs[:80])
    inputs[101] *= 1000
    exact = inputs[100] @ weight.T
    assert (layer(inputs[100:102])[0] - exact).norm() < 0.02 * exact.norm()


def test_zeros_give_the_bias():
    weight, bias, inputs = layer_and_inputs()
    for weights, given in [(weight, 0 * inputs), (0 * weight, inputs)]:
        outputs = Int8Linear(weights.clone(), bias, given[:80])(given[:3])
        torch.testing.assert_close(outputs, bias.expand(3, -1))


def test_the_largest_inputs_and_weights_do_not_overflow():
    signs = torch.randn(64, 255, generator=torch.Generator().manual_seed(0)).sign()
    torch.testing.assert_close(int8._rounded(signs)(signs), signs @ signs.T, atol=4, rtol=0.01)


def test_an_engine_is_chosen_where_none_is_set(monkeypatch):
    apple = SimpleNamespace(engine="none", supported_engines=["none", "qnnpack"])
    monkeypatch.setattr(int8, "torch", SimpleNamespace(backends=SimpleNamespace(quantized=apple)))
    assert int8._engine() == apple.engine == "qnnpack"
    apple.engine, apple.supported_engines = "none", ["none"]
    with pytest.raises(SubrationalError, match="--precision bfloat16"):
        int8._engine()


def test_all_this_holds_with_only_avx2():
    """FBGEMM reads the variable once, so it takes another process."""
    files = [__file__, Path(__file__).with_name("test_token_tree.py")]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *files, "-k", "int8 and not avx2"],
        env=os.environ | {"FBGEMM_ENABLE_INSTRUCTIONS": "AVX2"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
