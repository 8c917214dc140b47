"""Loads a Hugging Face language model in a chosen precision, running none of its own code.

The precision is that of the linear layers inside the blocks, which hold most of the weights and do
most of the work. Attention, the sums between blocks and the output layer stay in float32.
"""

import hashlib
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch
from torch import nn

from subrational.errors import SubrationalError
from subrational.llm.backends.int8 import Int8Linear

try:
    import safetensors
    import transformers
except ImportError as error:
    raise SubrationalError(
        "A local model needs the transformers library: pip install '.[local]' in a checkout."
    ) from error


@dataclass(frozen=True)
class Checkpoint:
    """A name on the hub, or a folder. `wanted` is a commit, branch or tag of the former."""

    source: str
    wanted: str | None = None

    def tokenizer(self) -> Any:
        with self._loading():
            return transformers.AutoTokenizer.from_pretrained(
                self.source,
                revision=self.wanted,
                trust_remote_code=False,
                clean_up_tokenization_spaces=False,
            )

    def network(self, dtype: torch.dtype | str = torch.float32) -> Any:
        with self._loading():
            return transformers.AutoModelForCausalLM.from_pretrained(
                self.source, revision=self.wanted, dtype=dtype, trust_remote_code=False
            )

    def revision(self) -> str:
        """The hub's commit, or a checksum of the weights in a folder."""
        if not Path(self.source).is_dir():
            return self._folder.name
        checksum = hashlib.sha256()
        for path in sorted(Path(self.source).iterdir()):
            if path.suffix in (".safetensors", ".bin"):
                with path.open("rb") as file:
                    checksum.update(hashlib.file_digest(file, "sha256").digest())
        found = f"sha256:{checksum.hexdigest()}"
        if self.wanted not in (None, found):
            raise SubrationalError(
                f"The weights in the folder {self.source} are {found}, not {self.wanted}. If they "
                "have changed, store their answers apart with --name NEW_NAME."
            )
        return found

    @torch.no_grad()
    def convert(
        self, network: Any, precision: str, device: torch.device, sample: Sequence[int]
    ) -> None:
        """Convert `network` in place, a layer at a time. int8 is fitted to the `sample` tokens."""
        output = network.get_output_embeddings()
        names = [name for name, layer in network.named_modules() if type(layer) is nn.Linear]
        for name in names:
            layer = network.get_submodule(name)
            load = partial(self._reopened, f"{name}.weight", layer.weight.data)
            bias = None if layer.bias is None else layer.bias.data.to(device, torch.float32)
            if layer is output:
                output_name = name
            elif precision == "int8":
                network.set_submodule(name, _Uncalibrated(load, bias))
            else:
                weight = load().to(device, getattr(torch, precision))
                network.set_submodule(name, _Linear(weight, bias))
        network.to(device, torch.float32)
        # Last, because its weights are often those of the embedding.
        network.set_submodule(output_name, _Linear(output.weight, output.bias))
        if precision == "int8":
            network(torch.tensor([sample]), logits_to_keep=1)

    def _reopened(self, name: str, weight: torch.Tensor) -> torch.Tensor:
        """The same weight through a mapping of its own, so that dropping it frees its memory.

        The network's weights share one mapping of each file, in which every page once read stays.
        """
        for path in self._folder.glob("model*.safetensors"):
            with safetensors.safe_open(path, "pt") as file:
                if name in file.keys():  # noqa: SIM118 (not a dictionary)
                    stored = file.get_tensor(name)
                    # Some weights are rearranged as they are loaded.
                    if stored.shape == weight.shape and stored[1].equal(weight[1]):
                        return stored
        return weight

    @cached_property
    def _folder(self) -> Path:
        if Path(self.source).is_dir():
            return Path(self.source)
        with self._loading():
            config = transformers.utils.cached_file(
                self.source, "config.json", revision=self.wanted
            )
        return Path(str(config)).parent

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, safetensors.SafetensorError) as error:
            cause = " ".join(str(error).split())
            raise SubrationalError(
                f"Cannot load the local model {self.source!r}: {cause}"
            ) from None


class _Linear(nn.Module):
    """Takes and gives float32, and multiplies in the precision of its weights."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias
        is_x86 = weight.is_cpu and platform.machine() in ("x86_64", "AMD64")
        # oneDNN is up to twice as fast on a question's few tokens.
        self._onednn = is_x86 and torch.backends.mkldnn.is_available()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if self.weight.dtype == torch.bfloat16:
            outputs = nn.functional.linear(inputs.bfloat16(), self.weight).float()
            return outputs if self.bias is None else outputs.add_(self.bias)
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
        outputs = _Linear(weight, self._bias)(inputs)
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
