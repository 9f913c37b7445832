"""Turning bytes into text. chardet does the detecting."""

from pathlib import Path

from ...errors import InputError


def encoding_of(data: bytes) -> str | None:
    """The encoding of a file that opens with `data`, or None if it is not text."""
    from chardet import EncodingEra, detect

    name = detect(data, encoding_era=EncodingEra.MODERN_WEB, compat_names=False)["encoding"]
    return "utf-8" if name == "ascii" else name  # ASCII is the start of any UTF-8 file.


def read_text(path: Path) -> str:
    """A small text file, whichever program saved it."""
    encoding = encoding_of(path.read_bytes())
    if encoding is None:
        raise InputError(f"{path} is not a plain text file.")
    return path.read_text(encoding, "replace")
