"""The environment variables with which Cutline runs Label Studio."""

import json
import os
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

LOOPBACK = "127.0.0.1"

# The server also reads its settings without their prefix, so a stray HOST or DEBUG would apply.
# It inherits only these variables, which keeps the user's API keys from it as well.
_INHERITED = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "TEMP", "LANG", "LC_ALL")
_KEYMAP = {
    "annotation:submit": {"key": "enter,ctrl+enter", "mac": "enter,command+enter,ctrl+enter"},
    "annotation:skip": {"key": "s,ctrl+space", "mac": "s,alt+enter"},
}
_SETTINGS = {
    "ENABLE_LEGACY_API_TOKEN": "true",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "CORS_ALLOW_ALL_ORIGINS": "false",
    "LATEST_VERSION_CHECK": "false",
    "COLLECT_ANALYTICS": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "TASK_LOCK_TTL": "600",  # A task left open in a tab would otherwise be held for a day.
    "EDITOR_KEYMAP": json.dumps(_KEYMAP),
}
_COUNTER_SHOWS_THE_QUEUE = "fflag_fix_all_optic_79_task_count_is_wrong_short"


def variables(folder: Path, public_url: str | None = None, **more: str) -> dict[str, str]:
    """The whole environment of a server that keeps its files in `folder`."""
    settings = {
        **_SETTINGS,
        **more,
        "ALLOWED_HOSTS": f"{LOOPBACK},localhost",
        # Browsers share cookies between ports, so one login would otherwise end another.
        "SESSION_COOKIE_NAME": f"session-{sha256(bytes(folder)).hexdigest()[:8]}",
    }
    if public_url:
        parts = urlsplit(public_url)
        settings["ALLOWED_HOSTS"] += f",{parts.hostname}"
        settings["HOST"] = public_url
        settings["CSRF_TRUSTED_ORIGINS"] = f"https://{parts.netloc}"
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **{f"LABEL_STUDIO_{name}": value for name, value in settings.items()},
        _COUNTER_SHOWS_THE_QUEUE: "true",
        "XDG_CONFIG_HOME": str(folder / "config"),
        "XDG_DATA_HOME": str(folder / "config"),
        "PYTHONPATH": str(Path(__file__).with_name("plugin")),
        "DJANGO_SETTINGS_MODULE": "cutline_settings",
    }
