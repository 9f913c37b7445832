"""Separating a reasoning model's answer from the working that it prints before it."""

import re

_NAMES = (
    r"(?:seed:|mm:)?think|thinking|thoughts?|reasoning|reason|scratch_?pad|reflection"
    r"|inner_monologue|analysis"
)
_OPEN = re.compile(
    rf"<({_NAMES})(?:\s[^<>]{{0,200}})?>|\[(think|thinking|thought|reasoning)\]|◁think▷"
    r"|<\|(?:begin_of_thought|start_thinking|think|thinking|begin_of_thinking)\|>"
    r"|<\|channel>thought|<unused94>thought|^```(?:think|thinking|reasoning)\s*$",
    re.IGNORECASE | re.MULTILINE,
)
_THINK_END = (
    r"</(?:seed:|mm:)?think(?:ing)?\s*>|\[/think\]|◁/think▷|<channel\|>|<unused95>"
    r"|<\|(?:end_of_thought|end_thinking|/think|/thinking|end_of_thinking)\|>"
)
_CLOSE = re.compile(_THINK_END, re.IGNORECASE)
# Formats that mark where the answer starts: OpenAI's harmony, with its special tokens or with
# them stripped, Apriel, Granite, and the command line of Ollama.
_ANSWER_STARTS = re.compile(
    r"<\|channel\|>final\s*(?:<\|constrain\|>\w+\s*)?<\|message\|>"
    r"|\Aanalysis.*?assistantfinal|\[BEGIN FINAL RESPONSE\]"
    r"|\AHere is my thought process:.*?Here is my response:"
    r"|\AThinking\.\.\..*?\.\.\.done thinking\.",
    re.DOTALL,
)
_ONLY_WORKING = re.compile(r"\A(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>")
_DETAILS = re.compile(
    r"\A\s*<details\b(?:[^<>]*\"reasoning\"|[^<>]*>\s*<summary>\W*(?:think|thought|reasoning))"
    r".*?</details>",
    re.DOTALL | re.IGNORECASE,
)
_WRAPPERS = re.compile(
    r"</?(?:answer|final_answer|output|response|solution)>|\[END FINAL RESPONSE\]"
    r"|<\|(?:return|end|(?:begin|end)_of_(?:solution|box)|(?:start|end)_response)\|>",
    re.IGNORECASE,
)
_MAY_BE_MARKED = ("<", "[", "◁", "```", "assistantfinal", "Here is my thought", "done thinking")
# These tags also occur in ordinary XML, so they are working only at the start of a response.
_ORDINARY = ("reason", "analysis", "reflection")


def final_answer(response: str) -> str:
    """The response without its marked reasoning, such as `<think>...</think>`.

    A response with no such mark comes back unchanged. One that was cut off while reasoning has
    no answer, and comes back blank. The opening mark may be absent, since many chat templates put
    it in the prompt. Marks inside backticks are text that the response talks about.
    """
    if not any(map(response.__contains__, _MAY_BE_MARKED)):
        return response
    answer = _DETAILS.sub("", response)
    if starts := list(_ANSWER_STARTS.finditer(answer)):
        answer = answer[starts[-1].end() :]
    elif _ONLY_WORKING.match(answer):
        return ""
    answer = _without_blocks(answer)
    if ends := [end for end in _CLOSE.finditer(answer) if not _quoted(end)]:
        answer = answer[ends[-1].end() :]
    return response if answer == response else _WRAPPERS.sub("", answer).strip()


def _without_blocks(text: str) -> str:
    kept: list[str] = []
    done, leading = 0, True
    unclosed: set[str] = set()
    for opening in _OPEN.finditer(text):
        if opening.start() < done or _quoted(opening):
            continue
        before, tag = text[done : opening.start()], (opening[1] or "").lower()
        leading = leading and not before.strip()
        closer = _closer(opening)
        if closer in unclosed or (tag in _ORDINARY and not leading):
            continue
        closing = re.compile(closer, re.IGNORECASE | re.MULTILINE).search(text, opening.end())
        if closing is None:
            if leading and tag not in _ORDINARY:
                return ""
            unclosed.add(closer)
        elif leading and tag in _ORDINARY and not text[closing.end() :].strip():
            break  # The element is the whole answer.
        else:
            kept.append(before)
            done = closing.end()
    return " ".join([*kept, text[done:]])


def _closer(opening: re.Match[str]) -> str:
    if opening[1]:
        return rf"</{opening[1].lower()}\s*>"
    if opening[2]:
        return rf"\[/{opening[2].lower()}\]"
    return r"^```\s*$" if opening[0].startswith("`") else _THINK_END


def _quoted(mark: re.Match[str]) -> bool:
    text, start, end = mark.string, mark.start(), mark.end()
    return text[start - 1 : start] == "`" or text[end : end + 1] == "`" != text[end + 1 : end + 2]
