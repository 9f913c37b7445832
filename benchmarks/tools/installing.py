"""The real tools, each at a pinned version in an environment of its own."""

import hashlib
import platform
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from platformdirs import user_cache_path
from uv import find_uv_bin

_OPENAI = "openai==3.77.0"
_MACHINE = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
_LIBSQL = f"linux-{_MACHINE}-gnu" if sys.platform == "linux" else f"{sys.platform}-{_MACHINE}"


def _promptfoo() -> str:
    """The current release, or on an older Node.js the last one that runs there."""
    node = shutil.which("node")
    version = subprocess.check_output([node, "--version"], text=True) if node else "v0.0"
    current = tuple(map(int, version[1:].split(".")[:2])) >= (22, 22)
    return "promptfoo@0.126.0" if current else "promptfoo@0.121.20"


PACKAGES = {
    # Of its optional packages, promptfoo needs only its database.
    "promptfoo": (_promptfoo(), "libsql@0.5.29", f"@libsql/{_LIBSQL}@0.5.29"),
    "llamaindex": ("llama-index-core==0.14.26", _OPENAI),
    # Ragas imports a module that later releases of langchain-community lack.
    "ragas": ("ragas==0.4.3", "langchain-community==0.4.1", _OPENAI),
    "langchain": ("langchain-classic==1.1.0", "langchain-openai==1.8.11", "numpy==2.4.6", _OPENAI),
    "autoevals": ("autoevals==0.4.1", _OPENAI),
    "deepeval": ("deepeval==4.3.1", _OPENAI),
    "inspect": ("inspect-ai==0.3.299", _OPENAI),
}
BESIDE_CUTLINE = ("ragas", "deepeval")
"""These are resolved and installed together with Cutline. The others borrow its packages."""
_ROOT = Path(__file__).parents[2]


def install(tool: str) -> Path:
    """The program that runs the tool. It is kept in the user's cache folder for the next run."""
    packages = PACKAGES[tool]
    ours = ""
    if tool in BESIDE_CUTLINE:
        packages = (*packages, "--editable", str(_ROOT))
        ours = tomllib.loads((_ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = hashlib.sha256(repr((packages, sys.version, *ours)).encode()).hexdigest()[:8]
    folder = user_cache_path("cutline") / "tools" / f"{tool}-{pins}"
    if tool == "promptfoo":
        if not shutil.which("npm"):
            sys.exit("promptfoo needs Node.js 20.20 or later, with npm.")
        program = folder / "node_modules" / ".bin" / "promptfoo"
        flags = ["--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund"]
        flags += ["--no-update-notifier", "--loglevel=error"]
        commands = [["npm", "install", "--prefix", folder, *flags, *packages]]
    else:
        program, uv = folder / "bin" / "python", find_uv_bin()
        commands = [
            [uv, "venv", "--quiet", "--clear", "--python", sys.executable, folder],
            [uv, "pip", "install", "--quiet", "--python", program, *packages],
        ]
    if not (done := folder / "installed").exists():
        print(f"Installing {packages[0]} in {folder}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        for command in commands:
            subprocess.run(command, check=True, cwd=folder.parent, stdout=sys.stderr)
        done.touch()
    return program
