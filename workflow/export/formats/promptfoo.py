"""A promptfoo configuration, to be given beside the user's own with a second `-c`."""

import json
import re
from typing import Any

from ...runtime.threshold import Entry
from ...runtime.thresholds import Document
from ...scorers.protocol import EmbeddingApi
from ...scorers.registry import traits_of
from .shared import heading, looks_like_cosine, render, runtime_document

_GRADER_FILE = "cutline_grader.cjs"
_USAGE = """\
#
# Tests keep their reference in the variable `reference`. Run:
#   promptfoo eval -c promptfooconfig.yaml -c THIS_FILE
"""
_OF_GRADER = f"""\
# {_GRADER_FILE} belongs beside this file, and PROMPTFOO_PYTHON names a Python that has Cutline.
# It also reads the variables `question` and `group`, and imported scores by their columns' names.
"""
_OF_SERVED = "# A text that is too long for the embeddings server fails its `similar` assertion.\n"
_OF_IMPORTED = """\
# Imported similarities need CUTLINE_EMBEDDING_PROVIDER set to the very model that made them,
# such as openai:embedding:text-embedding-3-small.
"""
_SPREAD = """\
const references = [vars.reference].flat().map(String).filter((text) => text.trim());
if (references.length > MOST) throw new Error('Add a value for each reference after MOST.');
return { ...vars, cutline_references: references };
"""
_ANSWER = r"output.replace(/^[^]*<\/think(?:ing)?>\s*/i, '')"


def write(document: Document) -> str:
    import yaml

    entries, most = document["models"], document["provenance"]["most_references"]
    best, *others = (
        _similar(entry, most) if _is_similarity(entry) else _grader(document, name)
        for name, entry in entries.items()
    )
    test: dict[str, Any] = {"assert": [best]}
    if best.get("threshold", -1) > -1:
        # Cutline gives a blank response the lowest score, where promptfoo would embed the blanks.
        test["assert"].append({"type": "regex", "value": r"\S"})
    if most > 1:
        # Left alone, promptfoo makes a test of each reference, and every one has to pass.
        test["options"] = {"disableVarExpansion": True}
        if any(map(_is_similarity, entries.values())):
            limit = str(most) if best["type"] == "similar" else "Infinity"
            test["options"]["transformVars"] = _SPREAD.replace("MOST", limit)
    # To a configuration without `prompts`, promptfoo adds one, and so runs every test twice.
    config: dict[str, Any] = {"prompts": [], "defaultTest": test}
    served = [bool(_api(entry)) for entry in entries.values() if _is_similarity(entry)]
    usage = _USAGE + _OF_GRADER * bool(companions(document))
    usage += _OF_SERVED * any(served) + _OF_IMPORTED * (not all(served))
    if others:
        usage += "# defaultTest uses the first model above. The others follow in their order.\n"
        names = (re.sub(r"\W+", "-", name) for name in list(entries)[1:])
        config["assertionTemplates"] = {
            f"{number}-{name}": other
            for number, (name, other) in enumerate(zip(names, others, strict=True), 2)
        }
    return heading(document, "#") + usage + yaml.safe_dump(config, sort_keys=False, width=100)


def companions(document: Document) -> dict[str, str]:
    needed = not all(map(_is_similarity, document["models"].values()))
    return {_GRADER_FILE: render("promptfoo.jinja")} if needed else {}


def _api(entry: Entry) -> EmbeddingApi | None:
    return traits_of(entry["identity"]).embedding_api


def _is_similarity(entry: Entry) -> bool:
    """Whether promptfoo's own `similar` assertion, which needs no Cutline, decides alike."""
    if entry["groups"]:
        return False
    if api := _api(entry):  # promptfoo would read such a name or prefix as a template or a path.
        return not re.search("{[{%#]|^file://|^package:", f"{api.prefix} {api.model}")
    return not traits_of(entry["identity"]).computed and looks_like_cosine(entry)


def _grader(document: Document, name: str) -> dict[str, Any]:
    settings = {
        "thresholds": runtime_document(document, [name]),
        "trust_code": document["trust_code"],
        "questions": document["provenance"]["has_questions"],
    }
    # These pairs occur only inside JSON's strings, where promptfoo would start a template.
    text = re.sub(r"\{(?=[{%#])", r"\\u007b", json.dumps(settings))
    return {"type": "javascript", "value": f"file://{_GRADER_FILE}", "config": {"grader": text}}


def _similar(entry: Entry, references: int) -> dict[str, Any]:
    api = _api(entry)
    prefix = api.prefix if api else ""
    values = [
        f"{prefix}{{{{cutline_references[{index}] or cutline_references[0]}}}}"
        for index in range(references)
    ]
    assertion = {
        "type": "similar",
        "value": values if references > 1 else prefix + "{{reference}}",
        "threshold": entry["threshold"],
        "provider": _provider(api) if api else "{{env.CUTLINE_EMBEDDING_PROVIDER}}",
    }
    return {**assertion, "transform": f"{json.dumps(prefix)} + {_ANSWER}"} if api else assertion


def _provider(api: EmbeddingApi) -> dict[str, Any]:
    config: dict[str, Any] = (
        {"passthrough": {"dimensions": api.dimensions}} if api.shortened else {}
    )
    if api.server == "compatible":
        config |= {"apiBaseUrl": "{{env.OPENAI_BASE_URL}}", "apiKeyRequired": False}
    return {"id": f"openai:embedding:{api.model}", "config": config}
