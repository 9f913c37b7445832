"""The calls that Cutline makes to Label Studio, with each failure put into one sentence."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial, wraps
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from urllib.parse import quote, urlsplit

import httpx

from ....errors import InputError
from . import failures
from .address import Address, OutageError, locate
from .annotations import Task, moment
from .server import Server

if TYPE_CHECKING:
    from label_studio_sdk.core import RequestOptions

_P = ParamSpec("_P")
_T = TypeVar("_T")

Filter = dict[str, object]

_TIMEOUT = httpx.Timeout(120, connect=10)
_PAGE = 1000
_TASK_FIELDS = ("id", "data", "created_at", "overlap", "is_labeled")
_ANNOTATION_FIELDS = ("result", "completed_by", "was_cancelled", "updated_at", "lead_time")
_REVIEW_FIELDS = ("id", "created_at", "updated_by", "ground_truth", "last_action")
_PROJECT_FIELDS = "id,created_at,description,label_config,is_published"
_NEWEST_FIRST = json.dumps({"ordering": ["-tasks:updated_at"]})

# The SDK sends a failed request again, even one that the server has carried out.
_ONCE: "RequestOptions" = {"max_retries": 0}


class Project(NamedTuple):
    id: int
    created: str
    description: str
    config: str
    published: bool


class Activity(NamedTuple):
    tasks: int
    annotations: int
    """Skips aside."""
    latest: str
    """When a task or an annotation last changed."""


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
            raise failures.of_status(self.address, error.status_code or 0, error.body) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise failures.unreachable(self.address, error) from None
        except (ParsingError, ValueError, TypeError, AttributeError, LookupError):
            raise failures.of_status(self.address, 200, None) from None

    return explained


class Connection:
    """A Label Studio server. Use `connect`."""

    def __init__(self, address: Address, http: httpx.Client) -> None:
        self.address, self._http = address, http
        self.has_plugin = False
        """Whether the server runs Cutline's views. Known once it has answered a request."""
        http.event_hooks["response"].append(self._inspect)
        self._sign_in()

    def _inspect(self, response: httpx.Response) -> None:
        self.has_plugin |= "X-Cutline" in response.headers
        # The SDK would choke on a gateway's error page here, and lose its status.
        if response.url.path.endswith("/token/refresh/") and response.status_code != 200:
            raise self._failure(response)

    def _failure(self, response: httpx.Response) -> Exception:
        response.read()
        body: object = response.text
        with suppress(ValueError):
            body = response.json()
        return failures.of_status(self.address, response.status_code, body)

    @_explained
    def _sign_in(self) -> None:
        from label_studio_sdk import LabelStudio

        self._sdk: Any = LabelStudio(  # type: ignore[no-untyped-call]
            base_url=self.address.url, api_key=self.address.token, httpx_client=self._http
        )

    @_explained
    def whoami(self) -> str:
        return str(self._sdk.users.whoami().email)

    @_explained
    def people(self) -> dict[str, str]:
        return {str(user.id): user.email for user in self._sdk.users.list() if user.email}

    @_explained
    def invitation(self, reset: bool = False, stream: str = "") -> str:
        """A link for making an account, which then leads to `stream`."""
        organisation = self._sdk.organizations
        invite = organisation.reset_token() if reset else organisation.invites.get_invite_link()
        link = f"{self.address.public_url}/user/signup/?token={invite.token}"
        landing = urlsplit(stream)._replace(scheme="", netloc="").geturl()
        return f"{link}&next={quote(landing)}" if landing else link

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
    def delete_project(self, project: int) -> None:
        self._sdk.projects.delete(project, request_options=_ONCE)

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
            include=",".join((*_TASK_FIELDS, "annotations", *_ANNOTATION_FIELDS, *_REVIEW_FIELDS)),
            resolve_uri=False,
            page_size=_PAGE,
        )
        return [_task(task) for task in _every_page(ask, "total")]

    @_explained
    def drafts(self, task: int) -> list[dict[str, Any]]:
        """Everyone's drafts. The SDK has no call for them, and a task lists only one's own."""
        url = f"{self.address.url}/api/tasks/{task}/drafts"
        response = self._http.get(url, headers=self._sdk.get_auth_headers())
        if response.status_code != 200:
            raise self._failure(response)
        return [dict(draft) for draft in response.json()]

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
def connect(server: Server | None) -> Iterator[Connection]:
    """The user's own server if they have named one, and otherwise this local one."""
    address = locate(server)
    # A redirect, or a proxy on the way to this machine, would carry the token elsewhere.
    transport = httpx.HTTPTransport() if _on_this_machine(address.url) else None
    try:
        http = httpx.Client(timeout=_TIMEOUT, follow_redirects=False, transport=transport)
    except (ImportError, ValueError, httpx.InvalidURL):
        raise InputError(
            "The proxy that ALL_PROXY or HTTPS_PROXY names cannot be used. "
            "A SOCKS proxy needs the package socksio."
        ) from None
    with http:
        yield Connection(address, http)


def _on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.rpartition(".")[2] == "localhost"


def changed_after(time: datetime) -> Filter:
    return _filter("updated_at", "Datetime", "greater", f"{time:%Y-%m-%dT%H:%M:%S.%fZ}")


def annotated() -> Filter:
    """Skips included."""
    return _filter("annotators", "List", "empty", False)


def drafted() -> Filter:
    return _filter("draft_exists", "Boolean", "equal", True)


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
    texts = found.description or "", found.label_config or ""
    return Project(int(found.id), str(found.created_at), *texts, found.is_published is not False)


def _task(found: Any) -> Task:
    notes = [
        {name: note[name] for name in _ANNOTATION_FIELDS}
        | {name: note.get(name) for name in _REVIEW_FIELDS}
        for note in found.annotations
    ]
    return {**{name: getattr(found, name) for name in _TASK_FIELDS}, "annotations": notes}
