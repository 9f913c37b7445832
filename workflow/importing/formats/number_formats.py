"""A cell's value as a spreadsheet in English shows it, by its number format.

Format codes are those of ECMA-376, part 1, 18.8.31. openpyxl reads them but does not apply them.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*]|General|AM/PM|A/P|E[-+]0+|[#0?,.]*[#0?][#0?,.]*(?:/[#0?\d]+)?'
    r"|y+|m+|d+|h+|s+|.",
    re.IGNORECASE | re.DOTALL,
)
_DIGITS = re.compile(r"[,.]*[#0?]")
_CONDITION = re.compile(r"\[[<>=]")
_NO_CHOSEN_DATE_FORMAT = {"mm-dd-yy", "m/d/yy h:mm", "yyyy-mm-dd h:mm:ss"}
"""The first two show as each reader's locale has it, and the third is openpyxl's default."""
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_EPOCH = datetime(1899, 12, 30)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: Any, code: str) -> str | None:
    """None where the code leaves the value's form open, or hides the value."""
    if isinstance(value, bool):
        return str(value).upper()
    if _CONDITION.search(code) or code in _NO_CHOSEN_DATE_FORMAT:
        return None
    sections = _sections(code)
    if isinstance(value, date | time | timedelta):
        return _moment(value, sections[0]).strip() or None
    if value < 0 and len(sections) > 1:
        return _number(-value, sections[1]).strip() or None
    text = _number(abs(value), sections[2 if value == 0 and len(sections) > 2 else 0]).strip()
    return ("-" * (value < 0) + text) if text else None


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers and, where given, for negative ones and for zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("["):  # A currency, as in [$€-407], or else a colour or a locale.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) > 1 and token[0] in '"\\_*':
        return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")
    return token


def _number(value: float, tokens: list[str]) -> str:
    number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))  # Excel keeps 15 digits.
    places = [i for i, token in enumerate(tokens) if _DIGITS.match(token)]
    parts = [f"{value:.15G}" if t.lower() in ("general", "@") else _literal(t) for t in tokens]
    for i, token in enumerate(tokens):
        if token[:2].upper() in ("E+", "E-"):
            exponent = number.adjusted() if number else 0
            sign = "-" if exponent < 0 else token[1].strip("-")
            number, parts[i] = number.scaleb(-exponent), f"E{sign}{abs(exponent):0{len(token) - 2}}"
    if places and "/" in tokens[places[-1]]:
        whole = int(number) if len(places) > 1 else 0
        fraction = _fraction(number - whole, tokens[places[-1]].partition("/")[2])
        parts[places[0]] = str(whole) if whole or not fraction else ""
        parts[places[-1]] = fraction or "0" * (len(places) == 1)
    elif places:
        digits = _digits(number, "".join(tokens[i] for i in places))
        for i in reversed(places[1:]):  # Literals may stand among the digits, as in 000-0000.
            digits, parts[i] = digits[: -len(tokens[i])], digits[-len(tokens[i]) :]
        parts[places[0]] = digits
    return "".join(parts)


def _digits(number: Decimal, pattern: str) -> str:
    bare = pattern.rstrip(",")  # Each comma at the end divides by a thousand.
    before, _, after = bare.partition(".")
    scaled = number.scaleb(-3 * (len(pattern) - len(bare)))
    rounded = scaled.quantize(Decimal(1).scaleb(-len(after)), context=_ROUNDING)
    whole, _, decimals = f"{rounded:{',' * (',' in before)}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return whole.lstrip("0").zfill(before.count("0")) + "." * bool(decimals) + decimals


def _fraction(number: Decimal, denominator: str) -> str:
    if denominator.isdigit() and int(denominator):
        above, below = round(number * int(denominator)), int(denominator)
    else:
        nearest = Fraction(number).limit_denominator(10 ** len(denominator) - 1)
        above, below = nearest.as_integer_ratio()
    return f"{above}/{below}" if above else ""


def _moment(value: date | time | timedelta, tokens: list[str]) -> str:
    if isinstance(value, timedelta):
        at = _EPOCH + value
    elif isinstance(value, time):
        at = datetime.combine(_EPOCH, value)
    else:
        at = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    twelve = "am/pm" in codes or "a/p" in codes
    hour, elapsed = (at.hour % 12 or 12) if twelve else at.hour, int((at - _EPOCH).total_seconds())
    month, day, half = _MONTHS[at.month - 1], _DAYS[at.weekday()], "AP"[at.hour // 12]
    fields = {
        "yy": f"{at.year % 100:02}",
        "yyyy": f"{at.year}",
        "am/pm": f"{half}M",
        "a/p": half,
        "mmm": month[:3],
        "mmmm": month,
        "mmmmm": month[0],
        "ddd": day[:3],
        "dddd": day,
        **{f".{'0' * n}": f".{at.microsecond:06}"[: n + 1] for n in (1, 2, 3)},
    }
    numbers = {"m": at.month, "d": at.day, "h": hour, "s": at.second, "minute": at.minute}
    totals = {"h": elapsed // 3600, "m": elapsed // 60, "s": elapsed}
    units = [
        (i, code.strip("[")[0]) for i, code in enumerate(codes) if re.match(r"\[?[ymdhs]", code)
    ]
    parts = [fields.get(code, _literal(token)) for code, token in zip(codes, tokens, strict=True)]
    for turn, (i, unit) in enumerate(units):
        code, beside = codes[i], [u for _, u in units[max(turn - 1, 0) : turn + 2]]
        if re.fullmatch(r"\[(h+|m+|s+)]", code):
            parts[i] = f"{totals[unit]:0{len(code) - 2}}"
        elif code in (unit, unit * 2) and unit in numbers:
            # After hours or before seconds, m means minutes.
            minutes = unit == "m" and (beside[0] == "h" or beside[-1] == "s")
            parts[i] = f"{numbers['minute' if minutes else unit]:0{len(code)}}"
    return "".join(parts)
