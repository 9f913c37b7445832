"""The few views that Cutline's servers put in front of Label Studio's own."""

import threading
from pathlib import Path

from core import urls, views
from data_manager.api import ProjectActionsAPI
from data_manager.views import task_page
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import get_script_prefix, path, re_path
from projects.models import Project
from tasks.api import AnnotationAPI

_SCRIPT = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
_HANDING_OUT = threading.Lock()


def announce(respond):
    """Middleware that tells Cutline's client that these views are in place."""

    def middleware(request):
        response = respond(request)
        response["X-Cutline"] = "1"
        return response

    return middleware


class SharedQueue(ProjectActionsAPI):
    """Hands out tasks as "Label All Tasks" does: honouring locks, and ignoring table filters."""

    def post(self, request):
        if request.GET.get("id") != "next_task":
            return super().post(request)
        for name in {"filters", "ordering", "selectedItems"}.intersection(request.data):
            del request.data[name]
        with _HANDING_OUT:  # SQLite has no row locks, so two requests could take one task.
            return super().post(request)


class OwnAnswers(AnnotationAPI):
    """An answer given over someone else's annotation goes into one's own. It also ends a skip."""

    def update(self, request, *args, **kwargs):
        data = request.data
        if not data.get("result") or data.get("ground_truth") or data.get("last_action"):
            return super().update(request, *args, **kwargs)
        data.setdefault("was_cancelled", False)
        opened, user = self.get_object(), request.user
        if opened.completed_by == user:
            return super().update(request, *args, **kwargs)
        self.get_serializer(opened, data=data, partial=True).is_valid(raise_exception=True)
        for draft in opened.drafts.filter(user=user):
            draft.delete()
        annotations = opened.task.annotations
        own = annotations.filter(completed_by=user).last() or annotations.create(
            project=opened.project, completed_by=user, result=data["result"]
        )
        self.kwargs["pk"] = own.pk
        for name in ("completed_by", "lead_time"):  # The page adds the author's time to it.
            data.pop(name, None)
        return super().update(request, *args, **kwargs)


def front_page(request):
    """A server for one workspace opens on its queue."""
    projects = Project.objects.values_list("pk", flat=True)
    if request.user.is_authenticated and len(projects) == 1:
        return redirect(f"{get_script_prefix()}projects/{projects[0]}/data?labeling=1")
    return views.main(request)


def labelling_page(request, pk):
    response = task_page(request, pk=pk)
    script = f"<script>{_SCRIPT}</script></body>"
    response.content = response.content.replace(b"</body>", script.encode())
    return response


urlpatterns = [
    path("", front_page),
    re_path(r"^projects/(?P<pk>\d+)/data/?$", labelling_page),
    re_path(r"^api/dm/actions/?$", SharedQueue.as_view()),
    re_path(r"^api/annotations/(?P<pk>\d+)/?$", OwnAnswers.as_view()),
    # After a login the page asks for tips, which the server would fetch from GitHub.
    re_path(r"^heidi-tips/?$", lambda request: HttpResponse(status=404)),
    *urls.urlpatterns,
]
