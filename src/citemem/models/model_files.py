"""Finding a model's files: in a folder, in the Hugging Face cache, or on the hub."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path

from citemem.errors import ModelError
from citemem.models.folders import snapshot_folder

TOKENIZER = "tokenizer.json"
ONNX = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PATIENCE = 10.0
"""Seconds that the hub gets to answer before we take the machine to be offline."""


def model_files(
    name: str, revision: str = "main", weights: Sequence[str] = ONNX
) -> tuple[Path, Path]:
    """The tokenizer and the first of `weights` that a folder or a hub model has.

    What is missing is downloaded, and the hub's client shows the progress.
    """
    if files := downloaded_files(name, revision, weights):
        return files
    folder = Path(name).expanduser()
    if folder.is_dir():
        raise ModelError(f"{folder} must hold {TOKENIZER} and one of {', '.join(weights)}.")
    if name.startswith((".", "~")) or folder.is_absolute():
        raise ModelError(f"There is no folder {folder}. Correct the setting that names it.")
    if is_offline():
        raise ModelError(f"{name} is not downloaded, and CITEMEM_OFFLINE is set.")
    try:
        return _download(name, revision, weights)
    except ModelError:
        raise
    except Exception as error:  # The hub's client raises errors of several libraries.
        raise ModelError(
            f"{name} could not be downloaded ({type(error).__name__}). Check the network, "
            "or name a folder that holds the model in the settings."
        ) from error


def is_offline() -> bool:
    return os.environ.get("CITEMEM_OFFLINE", "") not in ("", "0")


def downloaded_files(name: str, revision: str, names: Sequence[str]) -> tuple[Path, Path] | None:
    """The tokenizer and the weights, if both are on this machine."""
    folder = Path(name).expanduser()
    folder = folder if folder.is_dir() else snapshot_folder(name, revision)
    weights = next((folder / name for name in names if (folder / name).is_file()), None)
    return (folder / TOKENIZER, weights) if weights and (folder / TOKENIZER).is_file() else None


def _download(name: str, revision: str, names: Sequence[str]) -> tuple[Path, Path]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    weights = _find_weights(name, revision, names)
    return (
        Path(hub.hf_hub_download(name, TOKENIZER, revision=revision)),
        Path(hub.hf_hub_download(name, weights, revision=revision)),
    )


def _find_weights(name: str, revision: str, names: Sequence[str]) -> str:
    """Ask the hub which weights it has, in a thread, since its client retries for minutes."""
    import huggingface_hub as hub

    answer: list[str | Exception | None] = []

    def ask() -> None:
        try:
            held = (file for file in names if hub.file_exists(name, file, revision=revision))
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
        raise ModelError(f"{name} is neither a folder nor a hub model with {names[0]}.")
    return answer[0]
