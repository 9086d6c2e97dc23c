"""What is wrong with the page on show, and the remedy. It lies over the page, so that nothing has to move."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from scoreseek.gui import theme
from scoreseek.gui.labels import tooltip
from scoreseek.gui.manuscripts.workspace import Workspace
from scoreseek.gui.widgets import action, button, label, row, sentence, toggle

_MISSING = "The image is missing. This is how it was read."
_ILLEGIBLE = {
    True: "This page's notation cannot be read, so it is kept out of the hits.",
    False: "This page's notation cannot be read, so its hits may be wrong.",
}


class PageNotice(QWidget):
    relink_wanted = Signal(int)  # a page

    def __init__(self, workspace: Workspace, view: QWidget) -> None:
        super().__init__(view)
        self._workspace = workspace
        self.remark = label(wrap=True)
        self.relink = action(
            self, "Relink…", self._relink, tip="Show where the image is now. The others follow"
        )
        self.search_anyway = toggle(self, "Search it anyway", self._overrule, "Let this page give hits")
        self._relinking, self._overruling = button(self.relink), button(self.search_anyway)
        self.setLayout(row((self.remark, 1), self._relinking, self._overruling, margin=5))
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        workspace.page_changed.connect(self._show)
        workspace.captions_changed.connect(self._show)
        self._show()

    def fit(self, width: int) -> None:
        self.resize(width, self.heightForWidth(width))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.fillRect(self.rect(), theme.translucent(theme.ORANGE, 0.22))

    def _show(self) -> None:
        page, trouble = self._workspace.page, self._workspace.trouble
        missing = bool(page and trouble and self._workspace.project.pages.is_missing(page.id))
        illegible = page is not None and not page.legible
        remarks = [_MISSING if missing and page and page.width else sentence(trouble)]
        remarks += [_ILLEGIBLE[bool(page.held_back)] * illegible, sentence(page.warning)] if page else []
        self.remark.setText(" ".join(filter(None, remarks)))
        self.remark.setToolTip(tooltip(sentence(trouble)))
        self._relinking.setVisible(missing)
        self._overruling.setVisible(illegible)
        self.search_anyway.setChecked(page is not None and illegible and not page.held_back)
        self.setVisible(any(remarks))
        self.fit(self.width())

    def _relink(self) -> None:
        if page := self._workspace.page:
            self.relink_wanted.emit(page.id)

    def _overrule(self) -> None:
        if page := self._workspace.page:
            self._workspace.project.pages.search_anyway(page.id, self.search_anyway.isChecked())
