"""Text to unit vectors, with a sentence-embedding model in ONNX."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_MAX_TOKENS = 128
_MAX_CHARACTERS = 40 * _MAX_TOKENS
_CHUNK = 64
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"


class ModelError(Exception):
    """The model cannot be had or run. The message names the cause."""


class Embedder:
    """A model from a folder or from Hugging Face. `key` changes whenever its vectors would."""

    def __init__(self, model: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        network, tokenizer = _locate(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MAX_TOKENS)
            self._session = onnxruntime.InferenceSession(str(network), options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            outputs = [each.name for each in self._session.get_outputs()]
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.dimensions = len(self.embed("probe"))
        except Exception as error:  # Neither library has a narrower base for its errors.
            raise ModelError(f"the model {model} cannot be run: {_first_line(error)}") from None
        self.key = f"{_fingerprint(network)}{_fingerprint(tokenizer)}-{_MAX_TOKENS}"

    def embed(self, text: str) -> Vectors:
        # One text a run. A quantised model takes its scales from the whole batch, so batching would make
        # a vector depend on its neighbours, and on a CPU it saves under a tenth of the time.
        ids = np.array([self._tokenizer.encode(text[:_MAX_CHARACTERS]).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [[states]] = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        return unit(np.atleast_2d(states).mean(axis=0))

    def embed_chunks(self, texts: Sequence[str]) -> Iterator[Vectors]:
        """The vectors in order, a few seconds' work at a time, on every core or OMP_NUM_THREADS of them."""
        asked = os.environ.get("OMP_NUM_THREADS", "")
        with ThreadPoolExecutor((asked.isdecimal() and int(asked)) or os.cpu_count()) as pool:
            for start in range(0, len(texts), _CHUNK):
                yield np.stack(list(pool.map(self.embed, texts[start : start + _CHUNK])))


def unit(vectors: NDArray[np.floating]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def _locate(model: str) -> tuple[Path, Path]:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        if model.startswith(("/", ".", "~")):
            raise ModelError(f"the model folder {model} does not exist")
        return _from_hub(model)
    network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    if network is None or not (folder / _TOKENIZER).is_file():
        raise ModelError(f"the model folder {model} needs {_TOKENIZER} and model.onnx or onnx/model.onnx")
    return network, folder / _TOKENIZER


def _from_hub(model: str) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    def fetch(names: Sequence[str]) -> Path:
        # The cache first: a search then makes no request, and a new revision does not void the index.
        for name in names:
            if isinstance(cached := try_to_load_from_cache(model, name), str):
                return Path(cached)
        for name in names[:-1]:
            try:
                return Path(hf_hub_download(model, name))
            except EntryNotFoundError:
                continue
        return Path(hf_hub_download(model, names[-1]))

    try:
        tokenizer = fetch([_TOKENIZER])
        return fetch(_NETWORKS), tokenizer
    except Exception as error:  # The client passes on the errors of whichever HTTP library it uses.
        raise ModelError(f"the model {model} cannot be downloaded: {_first_line(error)}") from None


def _fingerprint(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:12]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
