"""The calls that Cutline makes to Label Studio, with each failure put into one sentence."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from urllib.parse import urlsplit

import httpx

from ....errors import ServiceError
from .address import Address, OutageError, locate
from .annotations import Task, moment
from .installation import folder

if TYPE_CHECKING:
    from label_studio_sdk.core import RequestOptions

_P = ParamSpec("_P")
_T = TypeVar("_T")

Filter = dict[str, object]

_TIMEOUT = httpx.Timeout(120, connect=10)
_PAGE = 1000
_TASK_FIELDS = ("id", "data", "created_at", "overlap", "is_labeled")
_ANNOTATION_FIELDS = ("result", "completed_by", "was_cancelled", "updated_at", "lead_time")
_PROJECT_FIELDS = "id,created_at,description,label_config"
_NEWEST_FIRST = json.dumps({"ordering": ["-tasks:updated_at"]})

# The SDK sends a failed request again, even one that the server has carried out.
_ONCE: "RequestOptions" = {"max_retries": 0}


class Project(NamedTuple):
    id: int
    created: str
    description: str
    config: str


class Activity(NamedTuple):
    tasks: int
    annotations: int
    """Skips aside."""
    latest: str
    """When a task or an annotation last changed."""


class RefusedError(ServiceError):
    """Label Studio understood a request and turned it down."""

    def __init__(self, sentence: str, status: int) -> None:
        super().__init__(sentence)
        self.status = status


def _explained(
    call: Callable[Concatenate["Connection", _P], _T],
) -> Callable[Concatenate["Connection", _P], _T]:
    @wraps(call)
    def explained(self: "Connection", /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        from label_studio_sdk.core import ApiError, ParsingError

        # The causes are dropped because they can quote the token. The SDK checks no reply, so
        # one of the wrong shape shows up as any of the built-in errors.
        try:
            return call(self, *args, **kwargs)
        except ApiError as error:
            raise _failure(self.address, error.status_code or 0, error.body) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _unreachable(self.address, error) from None
        except (ParsingError, ValueError, TypeError, AttributeError, LookupError):
            raise _failure(self.address, 200, None) from None

    return explained


class Connection:
    """A Label Studio server. Use `connect`."""

    def __init__(self, address: Address, http: httpx.Client) -> None:
        self.address = address
        self._sign_in(http)

    @_explained
    def _sign_in(self, http: httpx.Client) -> None:
        from label_studio_sdk import LabelStudio

        self._sdk: Any = LabelStudio(  # type: ignore[no-untyped-call]
            base_url=self.address.url, api_key=self.address.token, httpx_client=http
        )

    @_explained
    def whoami(self) -> str:
        return str(self._sdk.users.whoami().email)

    @_explained
    def people(self) -> dict[str, str]:
        return {str(user.id): user.email for user in self._sdk.users.list() if user.email}

    @_explained
    def invitation(self, reset: bool = False) -> str:
        organisation = self._sdk.organizations
        invite = organisation.reset_token() if reset else organisation.invites.get_invite_link()
        return f"{self.address.public_url}/user/signup/?token={invite.token}"

    @_explained
    def projects(self, id: int | None = None) -> list[Project]:
        """Every project, or the one with this id if it exists."""
        ask = partial(
            self._sdk.projects.with_raw_response.list,
            ids=id and str(id),
            include=_PROJECT_FIELDS,
            page_size=100,
        )
        return [_project(project) for project in _every_page(ask, "count")]

    @_explained
    def create_project(self, /, **fields: Any) -> Project:
        return _project(self._sdk.projects.create(**fields, request_options=_ONCE))

    @_explained
    def update_project(self, project: int, /, **fields: Any) -> None:
        self._sdk.projects.update(project, **fields)

    @_explained
    def activity(self, project: int) -> Activity:
        page = self._sdk.tasks.with_raw_response.list(
            project=project, page_size=1, include="id,updated_at", query=_NEWEST_FIRST
        )
        latest = "".join(moment(task.updated_at) for task in page.items)
        return Activity(int(page.response.total), int(page.response.total_annotations), latest)

    @_explained
    def tasks(self, project: int, only: Filter | None = None) -> list[Task]:
        """Tasks with their annotations, oldest first. A list that falls short is an error.

        The server's export is no quicker, cannot be checked, and leaves files on its disk.
        """
        ask = partial(
            self._sdk.tasks.with_raw_response.list,
            project=project,
            query=only and json.dumps({"filters": {"conjunction": "and", "items": [only]}}),
            fields="all",
            include=",".join((*_TASK_FIELDS, "annotations", *_ANNOTATION_FIELDS)),
            resolve_uri=False,
            page_size=_PAGE,
        )
        return [_task(task) for task in _every_page(ask, "total")]

    @_explained
    def add_tasks(self, project: int, data: Sequence[dict[str, str]]) -> None:
        request = [{"data": texts} for texts in data]
        self._sdk.projects.import_tasks(project, request=request, request_options=_ONCE)

    @_explained
    def update_task(self, task: int, /, **fields: Any) -> None:
        self._sdk.tasks.update(str(task), **fields)

    @_explained
    def delete_task(self, task: int) -> None:
        self._sdk.tasks.delete(str(task), request_options=_ONCE)


@contextmanager
def connect() -> Iterator[Connection]:
    address = locate()
    # A redirect, or a proxy on the way to this machine, would carry the token elsewhere.
    nearby = urlsplit(address.url).hostname in ("127.0.0.1", "localhost", "::1")
    transport = httpx.HTTPTransport() if nearby else None

    def check_token_trade(response: httpx.Response) -> None:
        """The SDK would choke on a gateway's error page here, and lose its status."""
        if response.url.path.endswith("/token/refresh/") and response.status_code != 200:
            raise _failure(address, response.status_code, None)

    with httpx.Client(timeout=_TIMEOUT, follow_redirects=False, transport=transport) as http:
        http.event_hooks["response"].append(check_token_trade)
        yield Connection(address, http)


def invitation(reset: bool = False) -> str:
    """A link with which anyone can make an account. `reset` cancels the earlier one."""
    with connect() as studio:
        return studio.invitation(reset)


def changed_after(time: datetime) -> Filter:
    return _filter("updated_at", "Datetime", "greater", f"{time:%Y-%m-%dT%H:%M:%S.%fZ}")


def annotated() -> Filter:
    """Skips included."""
    return _filter("annotators", "List", "empty", False)


def _filter(column: str, kind: str, operator: str, value: object) -> Filter:
    return {"filter": f"filter:tasks:{column}", "type": kind, "operator": operator, "value": value}


def _every_page(ask: Callable[..., Any], total_field: str) -> list[Any]:
    """The SDK's own paging takes any error on a later page for the end of the list.

    A list that grows meanwhile only repeats items, but one that shrinks would skip some.
    """
    items: list[Any] = []
    totals: list[int] = []
    while not totals or len(items) < totals[-1]:
        page = ask(page=len(totals) + 1)
        totals.append(int(getattr(page.response, total_field)))
        items += page.items
        if not page.items:
            break
    found = {int(item.id): item for item in items}
    if len(found) < totals[0] or totals != sorted(totals):
        raise OutageError("Label Studio's list changed or broke off midway. Try again.")
    return [found[id] for id in sorted(found)]


def _project(found: Any) -> Project:
    return Project(
        int(found.id), str(found.created_at), found.description or "", found.label_config or ""
    )


def _task(found: Any) -> Task:
    notes = [{name: note[name] for name in _ANNOTATION_FIELDS} for note in found.annotations]
    return {**{name: getattr(found, name) for name in _TASK_FIELDS}, "annotations": notes}


def _unreachable(address: Address, error: Exception) -> ServiceError:
    what = "did not answer in time" if isinstance(error, httpx.TimeoutException) else "is down"
    if "CERTIFICATE" in str(error):
        what = "has a certificate that is not trusted (SSL_CERT_FILE names your own authority)"
    fix = "Run `cutline studio start`" if address.local else "Check it and LABEL_STUDIO_URL"
    return OutageError(f"Label Studio at {address.url} {what}. {fix}, then try again.")


def _failure(address: Address, status: int, body: object) -> ServiceError:
    studio = f"Label Studio at {address.url}"
    if status >= 500 or status in (408, 429):
        return OutageError(f"{studio} failed with status {status}. Try again.")
    if status == 401 and address.local:
        return ServiceError(
            f"{studio} refused its own token. For a new login, run `cutline studio stop`, delete "
            f"{folder() / 'login.json'} and start it again. Projects are kept."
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
    if status >= 400 and (isinstance(body, dict) or status == 413):
        detail = isinstance(body, dict) and (body.get("validation_errors") or body.get("detail"))
        reason = " ".join(str(detail or "too large").replace(address.token, "…").split())[:200]
        return RefusedError(f"{studio} refused the request ({status}: {reason}).", status)
    return RefusedError(
        f"{address.url} does not answer as Label Studio does. "
        "Check that LABEL_STUDIO_URL is the address of its front page.",
        status,
    )
