"""Finding an ONNX model's files: in a folder, in the Hugging Face cache, or on the hub."""

import os
import threading
from pathlib import Path

from citemem.errors import ModelError

TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PATIENCE = 10.0
"""Seconds that the hub gets to answer before we take the machine to be offline."""


def model_files(name: str, revision: str = "main") -> tuple[Path, Path]:
    """The tokenizer and the weights of a folder or a hub model, downloaded if need be."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if files := _files_in(folder):
            return files
        raise ModelError(f"{folder} must hold {TOKENIZER} and one of {', '.join(WEIGHTS)}.")
    if name.startswith((".", "~")) or folder.is_absolute():
        raise ModelError(f"There is no folder {folder}. Correct embedding.model.")
    if files := _files_in(_snapshot(name, revision)):
        return files
    if os.environ.get("CITEMEM_OFFLINE", "") not in ("", "0"):
        raise ModelError(f"{name} is not downloaded, and CITEMEM_OFFLINE is set.")
    try:
        return _download(name, revision)
    except ModelError:
        raise
    except Exception as error:  # The hub's client raises errors of several libraries.
        raise ModelError(
            f"{name} could not be downloaded ({type(error).__name__}). Check the network, "
            "or set embedding.model to a folder or to `none`."
        ) from error


def _files_in(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
    return (folder / TOKENIZER, weights) if weights and (folder / TOKENIZER).is_file() else None


def _snapshot(name: str, revision: str) -> Path:
    """Where the hub's client keeps a model. Importing it to ask takes longer than a search."""
    env = os.environ.get
    home = env("HF_HOME") or os.path.join(env("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = env("HF_HUB_CACHE") or env("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    repository = Path(cache).expanduser() / ("models--" + name.replace("/", "--"))
    ref = repository / "refs" / revision
    return repository / "snapshots" / (ref.read_text().strip() if ref.is_file() else revision)


def _download(name: str, revision: str) -> tuple[Path, Path]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    weights = _find_weights(name, revision)
    return (
        Path(hub.hf_hub_download(name, TOKENIZER, revision=revision)),
        Path(hub.hf_hub_download(name, weights, revision=revision)),
    )


def _find_weights(name: str, revision: str) -> str:
    """Ask the hub which weights it has, in a thread, since its client retries for minutes."""
    import huggingface_hub as hub

    answer: list[str | Exception | None] = []

    def ask() -> None:
        try:
            held = (file for file in WEIGHTS if hub.file_exists(name, file, revision=revision))
            answer.append(next(held, None))
        except Exception as error:
            answer.append(error)

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(_PATIENCE)
    if not answer:
        raise ModelError(f"{name} could not be downloaded: the model hub did not answer.")
    if isinstance(answer[0], Exception):
        raise answer[0]
    if answer[0] is None:
        raise ModelError(f"{name} is neither a folder nor a hub model with ONNX weights.")
    return answer[0]
