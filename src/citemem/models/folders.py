"""Where models, and what is made from them, are kept on this machine."""

import os
from pathlib import Path


def converted_folder() -> Path:
    """Where converted weights are kept. The hub sets `assets` aside for such files."""
    return hub_home() / "assets" / "citemem"


def hub_home() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.environ.get("HF_HOME") or os.path.join(cache, "huggingface")).expanduser()


def model_folder(file: Path) -> Path:
    """The folder that holds a file's bytes. The hub's snapshots only link to theirs."""
    return file.parents[2] if file.parent.parent.name == "snapshots" else file.parent


def snapshot_folder(name: str, revision: str) -> Path:
    """The hub client's folder for a model, found without importing that slow client."""
    env = os.environ.get
    cache = env("HF_HUB_CACHE") or env("HUGGINGFACE_HUB_CACHE") or hub_home() / "hub"
    repository = Path(cache).expanduser() / ("models--" + name.replace("/", "--"))
    ref = repository / "refs" / revision
    return repository / "snapshots" / (ref.read_text().strip() if ref.is_file() else revision)
