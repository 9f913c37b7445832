"""Bringing in rows, scores and labels, and saying what the thresholds are for."""

from pathlib import Path

from ....workflow.scoring.plan import ScoringPlan
from ....workflow.stats.blend import CASCADE
from ....workflow.stats.calibration.result import Calibration
from ....workflow.stats.objective import Objective
from ...text import count
from ..dialogs.base import Notice, Prompt, number
from ..dialogs.blending import BlendDialog, CascadeDialog
from ..dialogs.columns import ColumnsDialog, LabelColumnsDialog, LabelImport, RowImport
from ..dialogs.file import FileDialog
from ..dialogs.models import ModelsDialog, price
from ..dialogs.objective import ObjectiveDialog
from ..wording import line, lines, paragraphs, sentence
from .base import StepGroup

_USUAL_THRESHOLD = "0.8"
_NOTHING_TO_AUDIT = "No model that has labels of both kinds can be meant by that threshold."


class DataSteps(StepGroup):
    def import_rows(self) -> None:
        def confirm(path: Path) -> None:
            dialog = ColumnsDialog(path, needs_texts=not self.state.status.rows)
            self.ask(dialog, lambda chosen: self._import(path, chosen))

        self.ask(FileDialog("Import responses"), confirm)

    def _import(self, path: Path, chosen: RowImport) -> None:
        options = {**vars(chosen.columns), "run": chosen.run}
        self.jobs.start(
            "Importing",
            lambda progress: self.workspace.import_file(path, progress=progress, **options),
            lambda imported: self.say(f"Imported {count(imported.rows, 'row')}.", *imported.notes),
            rewrites=True,
        )

    def import_labels(self) -> None:
        def read(path: Path, columns: LabelImport) -> None:
            self.jobs.start(
                "Importing labels",
                lambda _: self.workspace.import_labels(path, **columns._asdict()),
                lambda imported: self.say(*imported.summary()),
            )

        self.ask(
            FileDialog("Import labels"),
            lambda path: self.ask(LabelColumnsDialog(path), lambda columns: read(path, columns)),
        )

    def score(self) -> None:
        def plan(models: list[str]) -> None:
            self.jobs.start("Planning", lambda _: self.workspace.plan_scoring(*models), self._offer)

        self.ask(ModelsDialog(self.workspace, self.state.status.scored), plan)

    def _offer(self, plan: ScoringPlan) -> None:
        """The plan that is run is the one whose cost was accepted."""

        def start(accepted: bool) -> None:
            self.jobs.start(
                "Scoring",
                lambda progress: self.workspace.run_scoring(plan, yes=accepted, progress=progress),
                lambda scored: self.say(*scored.sentences),
                rewrites=True,
            )

        if plan.paid:
            self.ask(Notice("Accept the cost?", price(plan), "Pay and score", "Cancel"), start)
        else:
            start(False)

    def forget(self) -> None:
        if name := self.session.model:
            self.ask(
                Notice(
                    "Forget a model", f"Drop every score of {name}? Labels stay.", "Forget", "Keep"
                ),
                lambda _: self.session.change(lambda: self.workspace.forget(name)),
            )

    def set_blend(self) -> None:
        self.ask(
            BlendDialog(list(self.state.status.scored), self.state.blend_choice),
            lambda models: self.session.change(lambda: self.workspace.set_blend(*models)),
        )

    def set_cascade(self) -> None:
        def store(model: str) -> None:
            self.session.chosen_model = CASCADE if model else None
            self.session.change(lambda: self.workspace.set_cascade(model or None))

        self.ask(CascadeDialog(list(self.state.status.scored), self.state.cascade_choice), store)

    def set_objective(self) -> None:
        def store(objective: Objective) -> None:
            self.session.moved_cuts.clear()
            self.session.change(lambda: self.workspace.set_objective(**objective.to_dict()))

        result, analysis = self.session.summary, self.session.analysis
        models = list(result.models if result else self.state.status.scored)
        groups = analysis.groups if analysis else ()
        self.ask(ObjectiveDialog(self.state.objective, models, groups), store)

    def audit(self) -> None:
        def show(result: Calibration) -> None:
            audits = (
                lines(line(name, "bold"), sentence(model.audit.sentence))
                for name, model in result.models.items()
                if model.audit
            )
            self.ask(Notice("Audit", paragraphs(*audits) or _NOTHING_TO_AUDIT))

        def start(threshold: float) -> None:
            self.session.audited = threshold
            self.jobs.start("Auditing", lambda _: self.workspace.calibrate(at=threshold), show)

        question = "Which threshold do you use today?"
        self.ask(Prompt("Audit a threshold", question, _USUAL_THRESHOLD, number, "Audit"), start)
