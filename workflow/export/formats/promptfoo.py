"""A promptfoo configuration, to be given beside the user's own with a second `-c`."""

import json
import re
from typing import Any

from ...runtime.threshold import Entry
from ...runtime.thresholds import Document
from . import cosine
from .shared import heading, render

_PROVIDER_FILE = "cutline_embeddings.cjs"
_USAGE = """\
#
# Tests keep their reference in the variable `reference`. Run:
#   promptfoo eval -c promptfooconfig.yaml -c THIS_FILE
# A text that is too long for an embeddings server fails its test, where Cutline would shorten it.
"""
_OF_PROVIDER_FILE = f"""\
# {_PROVIDER_FILE} belongs beside this file; `cutline export -o FILE` writes both.
# PROMPTFOO_PYTHON names a Python that has Cutline.
"""
_OF_IMPORTED = """\
# Scores that were imported need CUTLINE_EMBEDDING_PROVIDER set to the very model that made them,
# such as openai:embedding:text-embedding-3-small.
"""
_SPREAD = """\
const references = [vars.reference].flat().map(String).filter((text) => text.trim());
if (references.length > MOST) throw new Error('Add a value for each reference after MOST.');
return { ...vars, cutline_references: references };
"""


def objection(entry: Entry) -> str | None:
    identity = entry["identity"]
    if entry["groups"]:
        return "a promptfoo assertion has one threshold, not one for each group"
    if re.search("{[{%#]|^file://|^package:", f"{identity.get('prefix')} {identity.get('model')}"):
        return "promptfoo would read the model's name or prefix as a template"
    return cosine.objection(entry)


def write(document: Document) -> str:
    import yaml

    most = document["provenance"]["most_references"]
    best, *others = (_assertion(entry, most) for entry in document["models"].values())
    test: dict[str, Any] = {"assert": [best]}
    if best["threshold"] > -1:
        # Cutline gives a blank response the lowest score, where promptfoo would embed the blanks.
        test["assert"].append({"type": "regex", "value": r"\S"})
    if most > 1:
        # Left alone, promptfoo makes a test of each reference, and every one has to pass.
        spread = _SPREAD.replace("MOST", str(most))
        test["options"] = {"disableVarExpansion": True, "transformVars": spread}
    # To a configuration without `prompts`, promptfoo adds one, and so runs every test twice.
    config: dict[str, Any] = {"prompts": [], "defaultTest": test}
    usage = _USAGE + (_OF_PROVIDER_FILE if companions(document) else "")
    if any(entry["identity"]["kind"] == "imported" for entry in document["models"].values()):
        usage += _OF_IMPORTED
    if others:
        usage += "# defaultTest uses the first model above. The others follow in their order.\n"
        names = (re.sub(r"\W+", "-", name) for name in list(document["models"])[1:])
        config["assertionTemplates"] = {
            f"{number}-{name}": other
            for number, (name, other) in enumerate(zip(names, others, strict=True), 2)
        }
    return heading(document, "#") + usage + yaml.safe_dump(config, sort_keys=False, width=100)


def companions(document: Document) -> dict[str, str]:
    identities = (entry["identity"] for entry in document["models"].values())
    needed = any(each["kind"] != "imported" and not cosine.is_served(each) for each in identities)
    return {_PROVIDER_FILE: render("promptfoo.jinja")} if needed else {}


def _assertion(entry: Entry, references: int) -> dict[str, Any]:
    identity = entry["identity"]
    prefix = identity["prefix"] if cosine.is_served(identity) else ""
    values = [
        f"{prefix}{{{{cutline_references[{index}] or cutline_references[0]}}}}"
        for index in range(references)
    ]
    assertion = {
        "type": "similar",
        "value": values if references > 1 else prefix + "{{reference}}",
        "threshold": entry["threshold"],
        "provider": _provider(identity),
    }
    return {**assertion, "transform": f"{json.dumps(prefix)} + output"} if prefix else assertion


def _provider(identity: dict[str, Any]) -> str | dict[str, Any]:
    if identity["kind"] == "imported":
        return "{{env.CUTLINE_EMBEDDING_PROVIDER}}"
    if not cosine.is_served(identity):
        return {"id": f"file://{_PROVIDER_FILE}", "config": {"identity": json.dumps(identity)}}
    config: dict[str, Any] = {"passthrough": {"encoding_format": "float"}}
    if identity["shortened"]:
        config["passthrough"]["dimensions"] = identity["dimensions"]
    if identity["server"] == "compatible":
        config |= {"apiBaseUrl": "{{env.OPENAI_BASE_URL}}", "apiKeyRequired": False}
    return {"id": f"openai:embedding:{identity['model']}", "config": config}
