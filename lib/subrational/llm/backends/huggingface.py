"""Loads a Hugging Face language model from the hub or a folder, running none of its own code."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from subrational.errors import SubrationalError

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

    def reopened(self, name: str, weight: torch.Tensor) -> torch.Tensor:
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
