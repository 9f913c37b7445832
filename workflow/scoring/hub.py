"""A model's files, from a folder or the Hugging Face hub, and plain words when there are none."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.utils.tqdm import disable_progress_bars

from ...errors import InputError, ServiceError

_ESSENTIAL = ("modules.json", "tokenizer.json", "model.safetensors")


class ModelFiles:
    """Once a model is downloaded, it is used without asking the hub again."""

    def __init__(self, model: str) -> None:
        self._model = model
        self.folder = Path(model) if Path(model).is_dir() else None
        """Where the whole model is, unless it has yet to be downloaded."""
        if self.folder is None:
            with explained(model):
                cached = [hub.try_to_load_from_cache(model, name) for name in _ESSENTIAL]
                if all(isinstance(path, str) for path in cached):
                    self.folder = Path(str(cached[0])).parent
                else:
                    # One question first: a download retries a hub that is down for half a minute.
                    hub.get_hf_file_metadata(hub.hf_hub_url(model, "config.json"))

    def find(self, name: str) -> Path | None:
        if self.folder:
            return self.folder / name if (self.folder / name).exists() else None
        with explained(self._model), disable_progress_bars():
            try:
                return Path(hub.hf_hub_download(self._model, name))
            except Exception as error:
                if _status(error) == 404:
                    return None
                raise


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


def _status(error: BaseException | None) -> int | None:
    """The HTTP status behind an error, however deep it is wrapped."""
    if error is None:
        return None
    status = getattr(getattr(error, "response", None), "status_code", None)
    return status or _status(error.__cause__)
