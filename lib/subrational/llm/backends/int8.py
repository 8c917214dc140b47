"""A linear layer in 8-bit integers that survives a language model's outlying activations.

A few channels, and a prompt's first token, are hundreds of times larger than the rest. Rounded on
one scale, everything else would be lost. So before rounding:

1. Each channel is rescaled, to share its size evenly between the inputs and the weights.
2. The main directions of a sample of inputs are taken out, and computed in float32.
3. Blocks of channels are rotated, which spreads any outlier that is left.
4. Each token, and each row of weights, gets a scale of its own.

Without rounding, none of these steps would change the result.
"""

import math
import warnings
from functools import cache

import torch
from scipy.linalg import hadamard
from torch import nn
from torch.ao.nn.quantized import dynamic

from subrational.errors import SubrationalError

_EXACT_DIRECTIONS = 16
_BLOCK = 32
# Few enough to stay in the processor's cache from one step to the next.
_ROWS = 128
_TINY = 1e-12
_LEVELS = 127
_ENGINES = ("x86", "fbgemm", "qnnpack")


class Int8Linear(nn.Module):
    """`sample` has a row of inputs for each token of a prompt. `weight` is overwritten."""

    def __init__(
        self, weight: torch.Tensor, bias: torch.Tensor | None, sample: torch.Tensor
    ) -> None:
        super().__init__()
        spread = sample[1:].std(0) if len(sample) > 2 else torch.ones(sample.shape[1])
        # The floor allows for channels that happen to be quiet in the sample.
        spread += spread.mean() / 2 + _TINY
        sizes = torch.stack([rows.square().sum(0) for rows in weight.split(_ROWS)]).sum(0)
        self._scales = (torch.sqrt(sizes + sizes.mean() / 100 + _TINY) / spread).sqrt()
        self._directions = _main_directions(sample * self._scales)
        block = math.gcd(_BLOCK, weight.shape[1])
        self._rotation = torch.tensor(hadamard(block), dtype=torch.float32) / math.sqrt(block)
        exact = []
        for rows in weight.split(_ROWS):
            along, rest = self._split(rows / self._scales)
            exact.append(along)
            rows.copy_(rest)
        self._exact, self._bias = torch.cat(exact).T.contiguous(), bias
        self._rounded = _rounded(weight)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        along, rest = self._split(inputs.flatten(0, -2) * self._scales)
        size = _largest(rest)[:, None]
        outputs = self._rounded(rest.div_(size)).mul_(size).addmm_(along, self._exact)
        if self._bias is not None:
            outputs += self._bias
        return outputs.unflatten(0, inputs.shape[:-1])

    def _split(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The rows' lengths along the main directions, and what is left of them, rotated."""
        along = rows @ self._directions.T
        rest = rows.addmm_(along, self._directions, alpha=-1)
        return along, (rest.reshape(-1, len(self._rotation)) @ self._rotation).view(rows.shape)


def _main_directions(sample: torch.Tensor) -> torch.Tensor:
    _, mixtures = torch.linalg.eigh(sample.double() @ sample.double().T)
    largest = mixtures.flip(1)[:, :_EXACT_DIRECTIONS].float()
    return torch.linalg.qr(sample.T @ largest).Q.T.contiguous()


def _largest(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(1), -rows.amin(1)).clamp(min=_TINY)


def _rounded(weight: torch.Tensor) -> nn.Module:
    """The weights in 8 bits, on steps as fine as this processor's sums allow."""
    largest = _largest(weight)
    if _pairs_overflow(_engine()):
        # An input is at most 255, so two weights fit in 16 bits if they sum to at most 128.
        pairs = nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2)).sum(2)
        largest = torch.maximum(largest, _largest(pairs))
    return _integer_layer(weight, largest)


def _engine() -> str:
    """PyTorch's library for integer products. On Apple's processors none is chosen at first."""
    quantized = torch.backends.quantized
    if quantized.engine == "none":
        found = [engine for engine in _ENGINES if engine in quantized.supported_engines]
        if not found:
            raise SubrationalError("This PyTorch cannot run int8. Use --precision bfloat16.")
        quantized.engine = found[0]
    return quantized.engine


@cache
def _pairs_overflow(engine: str) -> bool:
    """Without VNNI, an x86 processor adds each two neighbouring products in only 16 bits."""
    ones = torch.ones(_BLOCK, _BLOCK)
    return bool(_integer_layer(ones, ones[0])(ones).min() < 0.9 * _BLOCK)


def _integer_layer(weight: torch.Tensor, largest: torch.Tensor) -> nn.Module:
    steps, zeros = largest.double() / _LEVELS, torch.zeros(len(weight), dtype=torch.long)
    with warnings.catch_warnings():
        # It is deprecated, but no supported PyTorch has another public product of integers.
        warnings.filterwarnings("ignore", "torch.quantize_per_tensor")
        # The size comes with the weights. Giving it here would pack an empty matrix first.
        layer = dynamic.Linear(1, 1)
        layer.set_weight_bias(
            torch.quantize_per_channel(weight, steps, zeros, 0, torch.qint8), None
        )
    # Version 3 keeps all 8 bits of the inputs, where version 4 drops one to prevent overflow.
    layer.version = 3
    return layer
