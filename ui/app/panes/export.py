"""The thresholds in each format, seen before they are written."""

from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.highlight import highlight
from textual.widgets import OptionList

from ....workflow.export.exporting import FORMATS, Exported
from ...text import count, printable
from ..background import WorkQueue
from ..commands import COMMANDS
from ..state import WorkspaceState
from ..steps.files import FileSteps
from ..widgets.pane import Pane, titled
from ..widgets.texts import TextBox
from ..widgets.ticks import TickBox
from ..wording import Words, dotted, key, line, lines, muted, paragraphs, plain, sentence, words


class ExportPane(Pane):
    ABOUT = (
        "The preview is exactly what will be written. Formats for other tools give the threshold "
        "in that tool's own units. Models with no usable threshold are left out, and named. The "
        "report is one page for whoever approves the threshold."
    )
    FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "write", "Write file", tooltip="Write the thresholds to a file"),
        Binding("c", "copy", "Copy", tooltip="Copy them to the clipboard"),
        Binding("r", "report", "Report", tooltip="Write the report"),
        COMMANDS["files.labels"].binding("Labels", "l"),
        Binding("g", "flip('by-group')", show=False, tooltip="Add a cut for each group"),
        Binding("m", "flip('one-model')", show=False, tooltip="Keep only the selected model"),
    ]

    def body(self) -> ComposeResult:
        self._work = WorkQueue(self)
        self._asked: object = None
        self._text: str | None = None
        with Horizontal():
            with titled(Vertical(id="choices"), "Format"):
                yield OptionList(*FORMATS, compact=True)
                yield TickBox(words(key("g"), "By group"), id="by-group")
                yield TickBox(words(key("m"), "One model"), id="one-model")
            with Vertical(classes="result"):
                yield TextBox(id="preview")
                yield TextBox(id="summary")

    @property
    def _options(self) -> dict[str, Any]:
        by_group, one_model = (box.value for box in self.query(TickBox))
        return {
            "format": list(FORMATS)[self.query_one(OptionList).highlighted or 0],
            "by_group": by_group,
            "model": self.session.model if one_model else None,
        }

    def show(self, state: WorkspaceState) -> Words | None:
        if result := self.session.result:
            grouped = any(model.groups for model in result.models.values())
            self.query_one("#by-group").disabled = not grouped
            self._preview()
        return self.why_empty(state)

    @on(OptionList.OptionHighlighted)
    @on(TickBox.Changed)
    def _preview(self) -> None:
        options = self._options
        asked = self.session.analysis, options
        if self.session.stale or self.session.result is None or asked == self._asked:
            return
        self._asked, self._text = asked, None
        format = FORMATS[options["format"]]
        name = f"thresholds{format.suffix}"
        preview, summary = self.query(TextBox)

        def render() -> tuple[Exported, Content]:
            exported = self.session.workspace.export(None, **options)
            return exported, highlight(printable(exported.text), path=name)

        def show(text: Content, exported: Exported | None = None) -> None:
            if asked != self._asked:
                return
            preview.border_title = dotted(name, muted(format.about))
            preview.update(text)
            summary.display = exported is not None
            if exported:
                self._text, summary.border_title = exported.text, _tally(exported)
                summary.update(_summary(exported))
            self.post_message(self.Updated())

        self._work.run(
            render, lambda done: show(done[1], done[0]), lambda why: show(plain(why, "$warning"))
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("write", "copy"):
            return (self._text is not None and not self.session.stale) or None
        return self.session.result is not None

    @on(OptionList.OptionSelected)
    def _selected(self) -> None:
        self.call_later(self.run_action, "write")

    def action_write(self) -> None:
        FileSteps(self.sync).thresholds(**self._options)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._text or "")
        self.notify("Copied.")

    def action_report(self) -> None:
        FileSteps(self.sync).report(self._options["by_group"])

    def action_flip(self, name: str) -> None:
        box = self.query_one(f"#{name}", TickBox)
        box.value = not (box.value or box.disabled)


def _summary(exported: Exported) -> Content:
    return paragraphs(
        *(sentence(warning, "$error") for warning in exported.warnings),
        *(lines(line(name, "bold"), sentence(text)) for name, text in exported.models.items()),
        *(
            lines(words(line(name, "bold"), plain("is left out", "$warning")), sentence(why))
            for name, why in exported.left_out.items()
        ),
        lines(*(sentence(note, "$muted") for note in exported.notes)),
    )


def _tally(exported: Exported) -> Content:
    left_out = len(exported.left_out)
    return dotted(
        count(len(exported.models), "threshold"),
        plain(f"{left_out} left out", "$warning") if left_out else None,
    )


PANE = ExportPane
