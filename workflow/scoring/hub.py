"""Plain words for a model that cannot be fetched."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import InputError, ServiceError


@contextmanager
def explained(model: str) -> Iterator[None]:
    """The hub's client and its HTTP library raise errors of many unrelated classes."""
    try:
        yield
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, ValueError) or status in (401, 403, 404):
            raise InputError(
                f"{model} is not a sentence-transformers model that can be loaded from here. "
                "Check its name, and set HF_TOKEN if it is private."
            ) from error
        if isinstance(error, OSError) and error.filename:
            raise
        raise ServiceError(
            f"{model} could not be downloaded from the Hugging Face hub. Check the connection, "
            "or name a folder that holds the model; the lexical models need no download."
        ) from error
