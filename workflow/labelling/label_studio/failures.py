"""Putting each failure of a request to Label Studio into one sentence."""

import re
from html import unescape

import httpx

from ....errors import ServiceError
from .address import Address, OutageError

_LONGEST_REASON = 160


class RefusedError(ServiceError):
    """Label Studio, or a gateway in front of it, understood a request and turned it down."""

    def __init__(self, sentence: str, status: int) -> None:
        super().__init__(sentence)
        self.status = status


def unreachable(address: Address, error: Exception) -> ServiceError:
    studio = f"Label Studio at {address.url}"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return ServiceError(
            f"{studio} has a certificate that is not trusted, has expired or is for another "
            "name. If your own authority signed it, name that authority's file in SSL_CERT_FILE."
        )
    if isinstance(error, httpx.ProxyError):
        return OutageError(f"The proxy did not reach {studio}. NO_PROXY can name it as exempt.")
    what = "did not answer in time" if isinstance(error, httpx.TimeoutException) else "is down"
    fix = "Run `start_studio()`" if address.server else "Check it and LABEL_STUDIO_URL"
    return OutageError(f"{studio} {what}. {fix}, then try again.")


def of_status(address: Address, status: int, body: object) -> ServiceError:
    studio = f"Label Studio at {address.url}"
    if status >= 500 or status in (408, 429):
        return OutageError(f"{studio} failed with status {status}. Try again.")
    if status == 401 and address.server:
        return ServiceError(
            f"{studio} refused its own token. For a new login, run `stop_studio()`, delete "
            f"{address.server.folder / 'login.json'} and start it again. Projects are kept."
        )
    if status == 401:
        return ServiceError(
            f"{studio} refused the token as wrong, expired or of a kind that is switched off. "
            "Set LABEL_STUDIO_API_KEY to a new one from its Account & Settings page."
        )
    if 300 <= status < 400:
        return ServiceError(
            f"{address.url} redirects, and the token is sent nowhere else. "
            "Set LABEL_STUDIO_URL to the server's final address."
        )
    if status >= 400 and (isinstance(body, dict) or status in (403, 413)):
        reason = _reason(body).replace(address.token, "…")[:_LONGEST_REASON]
        reason = reason or httpx.codes.get_reason_phrase(status)
        return RefusedError(f"{studio} refused the request ({status}: {reason}).", status)
    return RefusedError(
        f"{address.url} does not answer as Label Studio does. "
        "Check that LABEL_STUDIO_URL is the address of its front page.",
        status,
    )


def _reason(body: object) -> str:
    """The words of a reply, which may be Label Studio's JSON or a gateway's page."""
    if isinstance(body, dict):
        fields = ("validation_errors", "detail", "message", "error")
        text = str(next(filter(None, map(body.get, fields)), ""))
    else:
        markup = r"(?is)<(head|title|script|style)\b.*?</\1>|<[^>]*>"
        text = unescape(re.sub(markup, " ", str(body or "")[:20_000]))
    return " ".join(text.split())
