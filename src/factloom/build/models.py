"""Find the local model that a user names: a folder, or a repository on the Hugging Face hub."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from factloom.engine import PipelineDefinitionError
from factloom.extract.local import SHIPPED

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def model_folder(model: str | None) -> Path:
    """Return the folder of a model, or of the shipped one."""
    if model is None:
        return SHIPPED
    files = sorted(file.name for file in SHIPPED.iterdir() if file.is_file())
    needed = [name for name in files if not name.startswith("chinese")]  # a model may read English alone
    if Path(model).is_dir():
        folder = Path(model)
    elif _HUB_NAME.fullmatch(model):
        folder = _from_hub(model, files, needed)
    else:
        raise PipelineDefinitionError(f"The model {model} is neither a folder nor a hub name (owner/name).")
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise PipelineDefinitionError(
            f"{model} is not a factloom model: it lacks {', '.join(missing)}. training/ makes one."
        )
    return folder


def _from_hub(name: str, files: list[str], needed: list[str]) -> Path:
    """Download a model once. Later builds use that copy, so they neither connect nor change unasked."""
    try:
        from huggingface_hub import snapshot_download
    except ImportError:
        raise PipelineDefinitionError(
            f"There is no folder {name}. To take it from the hub, run: pip install 'factloom[hub]'"
        ) from None
    with suppress(OSError, ValueError):  # no copy, or a name that the hub does not allow
        folder = Path(snapshot_download(name, allow_patterns=files, local_files_only=True))
        if all((folder / file).is_file() for file in needed):
            return folder
    try:
        return Path(snapshot_download(name, allow_patterns=files))
    except Exception as error:  # its errors have no common base
        raise PipelineDefinitionError(
            f"There is no folder {name}, and the hub did not give it: {error}"
        ) from error
