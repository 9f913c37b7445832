import pytest

from cutline import Workspace
from cutline.workflow.labelling.label_studio import pushing
from support.browser import chromium, labellers  # noqa: F401
from support.relay import Relay
from support.rows import load, made_up
from support.studio import stock, studio  # noqa: F401


@pytest.fixture
def workspace():
    """The default workspace, with 200 scored rows of which 6 are drawn."""
    with Workspace() as workspace:
        load(workspace, made_up(200))
        workspace.sample(6)
        yield workspace


@pytest.fixture
def relay(studio, monkeypatch):  # noqa: F811
    """The real server behind a relay, as the user's own, with no pauses before retries."""
    monkeypatch.setattr(pushing, "_ARRIVAL_PAUSES", (0,))
    monkeypatch.setattr("label_studio_sdk.core.http_client.INITIAL_RETRY_DELAY_SECONDS", 0)
    with Relay(studio.url) as relay:
        monkeypatch.setenv("LABEL_STUDIO_URL", relay.url)
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", studio.token)
        yield relay


@pytest.fixture(params=["studio", "stock"])
def either(request):
    """Cutline's server, and then the user's own."""
    return request.getfixturevalue(request.param)
