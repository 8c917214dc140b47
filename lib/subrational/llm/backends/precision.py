"""Loads a network in a chosen precision, on a chosen device.

The precision is that of the linear layers inside the blocks, which hold most of the weights and do
most of the work. Attention, the sums between blocks and the output layer stay in float32.
"""

import platform
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import nn

from subrational.errors import SubrationalError
from subrational.llm.backends.huggingface import Checkpoint
from subrational.llm.backends.int8 import Int8Linear


class _Bfloat16Linear(nn.Module):
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight.bfloat16(), bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs = nn.functional.linear(inputs.bfloat16(), self.weight).float()
        return outputs if self.bias is None else outputs.add_(self.bias)


class _Float32Linear(nn.Module):
    """On x86 it runs in oneDNN, which is up to twice as fast on a question's few tokens."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight.float(), bias
        self._onednn = (
            weight.is_cpu
            and platform.machine() in ("x86_64", "AMD64")
            and torch.backends.mkldnn.is_available()
        )

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if self._onednn:
            return nn.functional.linear(inputs.to_mkldnn(), self.weight, self.bias).to_dense()
        return nn.functional.linear(inputs, self.weight, self.bias)


class _Uncalibrated(nn.Module):
    """Computes its first input exactly, and from that input makes the int8 layer for the rest."""

    def __init__(self, load: Callable[[], torch.Tensor], bias: torch.Tensor | None) -> None:
        super().__init__()
        self._load, self._bias = load, bias
        self._layer: nn.Module | None = None

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if self._layer is not None:
            return self._layer(inputs)
        weight = self._load().to(torch.float32, copy=True)
        outputs = _Float32Linear(weight, self._bias)(inputs)
        self._layer = Int8Linear(weight, self._bias, inputs.flatten(0, -2))
        self._load = torch.Tensor  # Lets go of the stored weights.
        return outputs


def find_device(name: str) -> torch.device:
    """The device called `name`, if this machine has it."""
    counts = {
        "cuda": torch.cuda.device_count(),
        "mps": int(torch.backends.mps.is_available()),
    }
    present = ["cpu", *(kind for kind, count in counts.items() if count)]
    present += [f"{kind}:{index}" for kind, count in counts.items() for index in range(count)]
    if name not in present:
        raise SubrationalError(
            f"PyTorch {torch.__version__} finds no device {name!r} on this machine. Choose from: "
            f"{', '.join(present)}."
        )
    return torch.device(name)


@torch.no_grad()
def convert(
    network: Any,
    checkpoint: Checkpoint,
    precision: str,
    device: torch.device,
    sample: Sequence[int],
) -> None:
    """Convert `network` in place, a layer at a time. int8 is fitted to the tokens of `sample`."""
    output = network.get_output_embeddings()
    names = [name for name, layer in network.named_modules() if type(layer) is nn.Linear]
    for name in names:
        layer = network.get_submodule(name)
        load = partial(checkpoint.reopened, f"{name}.weight", layer.weight.data)
        bias = None if layer.bias is None else layer.bias.data.to(device, torch.float32)
        if layer is output:
            output_name = name
        elif precision == "int8":
            network.set_submodule(name, _Uncalibrated(load, bias))
        else:
            kind = _Bfloat16Linear if precision == "bfloat16" else _Float32Linear
            network.set_submodule(name, kind(load().to(device), bias))
    network.to(device, torch.float32)
    # Last, because its weights are often those of the embedding.
    network.set_submodule(output_name, _Float32Linear(output.weight, output.bias))
    if precision == "int8":
        network(torch.tensor([sample]), logits_to_keep=1)
