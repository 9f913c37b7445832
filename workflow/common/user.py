"""The name under which labels given on this machine are stored."""

import getpass


def local_user() -> str:
    """Who answers when nobody is named. One name serves the app, the API and imported files,
    so that a correction through any of them replaces the answer instead of tying with it."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "local"
