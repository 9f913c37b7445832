"""Running a labelling effort in Label Studio."""

from collections.abc import Sequence

from ....db.records import Row
from ....errors import InputError
from ....workflow.common.progress import Progress
from ....workflow.labelling.guidelines import LabelsExistError, OldLabels, Wording
from ....workflow.labelling.label_studio.project import directions
from ....workflow.labelling.label_studio.pushing import Pushed
from ...text import count
from ..dialogs.base import Notice, Prompt, whole_number
from ..dialogs.labelling import BatchesDialog, LinkDialog, OldLabelsDialog, WordingDialog
from ..terms import for_app
from .base import StepGroup

_BUDGET_AHEAD = 150
_NO_ROW_LEFT = "No row is left to ask about."


class StudioSteps(StepGroup):
    def draw(self) -> None:
        def drawn(rows: Sequence[Row]) -> None:
            self.say(f"Drew {count(len(rows), 'row')}." if rows else _NO_ROW_LEFT)

        size = self.sync.batch_size
        self.jobs.start("Drawing a batch", lambda _: self.workspace.sample(size), drawn)

    def send(self) -> None:
        """Everything that it takes to get people labelling. Rows that wait go before new ones."""
        workspace, sync, state = self.workspace, self.sync, self.state
        resuming = state.studio == "stopped" and state.status.waiting

        def work(progress: Progress) -> Pushed:
            if not (resuming or state.team.unpushed):
                progress("Drawing a batch", 0, None)
                if not workspace.sample(sync.batch_size) and not workspace.waiting():
                    raise InputError(_NO_ROW_LEFT)
            self._serve(progress)
            return workspace.push(overlap=sync.overlap, progress=progress)

        def sent(pushed: Pushed) -> None:
            if state.team.stream and state.studio != "stopped":
                self.say(pushed.sentence)
            else:
                self._show_stream(pushed.stream, pushed.sentence)

        self.jobs.start("Sending a batch", work, sent)

    def pull(self) -> None:
        self.jobs.start(
            "Fetching labels",
            lambda progress: self.workspace.pull(progress=progress),
            lambda got: self.say(got.sentence),
        )

    def autopilot(self) -> None:
        sync = self.sync
        if sync.budget:
            sync.set_budget(None)
            self.say("Autopilot is off. Labels still arrive by themselves.")
            return

        def start(budget: int) -> None:
            self.jobs.start(
                "Starting the autopilot", self._serve, lambda _: sync.set_budget(budget)
            )

        asked = sum(batch.size for batch in self.state.team.batches)
        question = (
            "Autopilot sends the next batch before the queue runs dry, and stops when the "
            "question is settled.\n\n"
            f"How many rows may it ask about in all, counting the {asked:,} so far?"
        )
        budget = str(asked + _BUDGET_AHEAD)
        self.ask(
            Prompt("Autopilot", question, budget, lambda t: whole_number(t, asked + 1), "Start"),
            start,
        )

    def set_batches(self) -> None:
        sync = self.sync

        def chosen(choice: tuple[int, float]) -> None:
            sync.batch_size, sync.chosen_overlap = choice
            self.session.post_message(self.session.Changed())

        self.ask(BatchesDialog(sync.batch_size, sync.overlap), chosen)

    def edit_wording(self) -> None:
        self.ask(WordingDialog(self.state.wording), self._save_wording)

    def _save_wording(self, edited: Wording, old_labels: OldLabels | None = None) -> None:
        def save() -> int:
            """How many labelled rows the user must first decide about."""
            try:
                self.workspace.set_guidelines(*edited, old_labels=old_labels)
            except LabelsExistError as error:
                return error.answered
            return 0

        def saved(answered: int) -> None:
            if answered:
                self.ask(OldLabelsDialog(answered), lambda old: self._save_wording(edited, old))
            elif self.state.syncable:
                self.jobs.start(
                    "Sending the guidelines",
                    lambda progress: self.workspace.labelling_link(progress=progress),
                    lambda _: self.say("Saved. Labellers see it when they reload the page."),
                )
            else:
                self.say("Saved. Label Studio gets the new words with the next batch.")

        self.session.change(save, saved)

    def show_link(self) -> None:
        self._show_stream(self.state.team.stream or "", "")

    def _show_stream(self, stream: str, sentence: str) -> None:
        sentence = f"{for_app(sentence)} {directions(stream).removesuffix(f' {stream}')}:".strip()
        self.jobs.start(
            "Reading the login",
            lambda _: self.workspace.studio_login(),
            lambda login: self.ask(LinkDialog("Label Studio", sentence, stream, login)),
        )

    def invite(self) -> None:
        reach = "this workspace's tasks and labels, and no other workspace's"
        caution = (
            "Whoever has this link can make an account, and then read, change or delete "
            f"{'every project on your server' if self.state.studio == 'own' else reach}."
        )
        self.jobs.start(
            "Fetching the invitation",
            lambda progress: self.workspace.invite(progress=progress),
            lambda link: self.ask(LinkDialog("Invite a labeller", caution, link)),
        )

    def start(self) -> None:
        self.jobs.start(
            "Starting Label Studio", self._serve, lambda _: self.say("Label Studio is running.")
        )

    def stop(self) -> None:
        def run(_: bool) -> None:
            self.sync.set_budget(None)
            self.jobs.start(
                "Stopping Label Studio",
                lambda _: self.workspace.stop_studio(),
                lambda _: self.say("Stopped."),
            )

        question = "Nobody can label until it is started again. Labels already given are kept."
        self.ask(Notice("Stop Label Studio?", question, "Stop", "Cancel"), run)

    def _serve(self, progress: Progress) -> None:
        self.workspace.start_studio(progress=progress)
