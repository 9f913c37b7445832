"""A model's files, from a folder or the Hugging Face hub, and plain words when there are none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.utils.tqdm import disable_progress_bars

from ...errors import InputError, ServiceError

_ESSENTIAL = ("modules.json", "tokenizer.json", "model.safetensors")


class ModelFiles:
    """Once a model is downloaded, it is used without asking the hub again."""

    def __init__(self, model: str, essential: Sequence[str] = _ESSENTIAL) -> None:
        """A model counts as downloaded once it has the `essential` files."""
        self._model = model
        self.folder = folder_with(model, essential)
        if self.folder is None:
            check_hub(model)

    def find(self, name: str) -> Path | None:
        if self.folder:
            return self.folder / name if (self.folder / name).exists() else None
        with explained(self._model), disable_progress_bars(), _unless_absent():
            return Path(hub.hf_hub_download(self._model, name))
        return None


def folder_with(model: str, names: Sequence[str]) -> Path | None:
    """The folder that `model` names, or that of its download if these files have arrived."""
    if Path(model).is_dir():
        return Path(model)
    with explained(model):
        cached = [hub.try_to_load_from_cache(model, name) for name in names]
    return Path(str(cached[0])).parent if all(isinstance(path, str) for path in cached) else None


def check_hub(model: str) -> None:
    """One quick question, because a download retries a hub that is down for half a minute."""
    with explained(model):
        with _unless_absent():
            hub.get_hf_file_metadata(hub.hf_hub_url(model, "modules.json"))
            return
        hub.get_hf_file_metadata(hub.hf_hub_url(model, "config.json"))


@contextmanager
def explained(model: str) -> Iterator[None]:
    """The hub's client and its HTTP library raise errors of many unrelated classes."""
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise  # The disk's fault, not the hub's.
        if (
            Path(model).is_dir()
            or isinstance(error, ValueError)
            or _status(error) in (401, 403, 404)
        ):
            raise InputError(
                f"No model can be loaded from {model}. Check the name or folder, "
                "and set HF_TOKEN if the model is private."
            ) from error
        raise ServiceError(
            f"{model} could not be downloaded from the Hugging Face hub. Check the connection, "
            "or name a folder that holds the model; the lexical models need no download."
        ) from error


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if _status(error) != 404:
            raise


def _status(error: BaseException | None) -> int | None:
    """The HTTP status behind an error, however deep it is wrapped."""
    if error is None:
        return None
    status = getattr(getattr(error, "response", None), "status_code", None)
    return status or _status(error.__cause__)
