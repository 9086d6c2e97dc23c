"""The manual: the pages of docs/, shown without a network."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImageReader, QKeySequence, QPalette, QTextCursor
from PySide6.QtWidgets import QLineEdit, QTextBrowser, QWidget

from scoreseek.gui.freshness import WhenShown
from scoreseek.gui.widgets import STRETCH, action, button, column, row
from scoreseek.shipped import MANUAL

CONTENTS = "README.md"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_WIDTH, _MARGIN = 860, 20
_STYLE = """
h2, h3 {{ margin-top: 22px }}
p, li {{ line-height: 120% }}
a {{ color: {link} }}
pre {{ white-space: pre-wrap; background: {tint} }}
table {{ border-collapse: collapse; margin: 8px 0 }}
th, td {{ border: 1px solid {rule}; padding: 4px 8px }}
th {{ background: {tint} }}
"""


def page_html(page: Path) -> str:
    """Headings get the anchors that GitHub would give them, and pictures are no wider than the page."""
    tokens, taken = _MARKDOWN.parse(page.read_text(encoding="utf-8")), Counter[str]()
    for opening, text in pairwise(tokens):
        if opening.type == "heading_open":
            slug = re.sub(r"[^\w\- ]", "", text.content.lower()).replace(" ", "-")
            opening.attrSet("id", f"{slug}-{taken[slug]}" if taken[slug] else slug)
            taken[slug] += 1
        for picture in (child for child in text.children or () if child.type == "image"):
            width = QImageReader(str(page.parent / str(picture.attrGet("src")))).size().width()
            picture.attrSet("width", min(width, _WIDTH - 4 * _MARGIN))
    return _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        path = Path(self.source().resolved(QUrl(name)).toLocalFile())
        return page_html(path) if path.suffix == ".md" else super().loadResource(kind, name)

    def follow(self, link: QUrl) -> None:
        if (target := self.source().resolved(link)).isLocalFile():
            self.setSource(target, self.document().ResourceType.HtmlResource)
        else:
            QDesktopServices.openUrl(target)

    def restyle(self, palette: QPalette) -> None:
        colours = {"link": palette.link(), "tint": palette.window(), "rule": palette.mid()}
        style = _STYLE.format(**{name: brush.color().name() for name, brush in colours.items()})
        self.document().setDefaultStyleSheet(style)
        self.reload()


class Manual(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.browser = _Browser(openLinks=False)
        self.browser.setAccessibleName("Manual")
        self.browser.document().setDocumentMargin(_MARGIN)
        self._style = WhenShown(self, lambda: self.browser.restyle(self.palette()))
        self.words = QLineEdit(placeholderText="Find on this page", clearButtonEnabled=True)
        self.words.setAccessibleName("Find on this page")
        self.back = action(self, "← Back", self.browser.backward, QKeySequence.StandardKey.Back)
        self.back.setEnabled(False)
        contents = action(self, "Contents", lambda: self.open(CONTENTS))
        action(self, "Find", self.words.setFocus, QKeySequence.StandardKey.Find)
        action(self, "Close", self.close, "Esc")
        tools = row(button(self.back), button(contents), STRETCH, self.words)
        self.setLayout(column(tools, (self.browser, 1), margin=6))
        self.resize(_WIDTH, round(0.85 * window.height()))

        self.browser.anchorClicked.connect(self.browser.follow)
        self.browser.backwardAvailable.connect(self.back.setEnabled)
        self.words.returnPressed.connect(self._find)
        self.setWindowTitle("Manual – scoreseek")

    def open(self, place: str) -> None:
        """A page and perhaps an anchor, such as "manuscripts.md#search"."""
        page, _, anchor = place.partition("#")
        link = QUrl.fromLocalFile(MANUAL / page)
        link.setFragment(anchor or None)  # type: ignore[arg-type]
        self.show()
        self.browser.follow(link)
        self.browser.setFocus()
        self.raise_()
        self.activateWindow()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._style.expire()

    def _find(self) -> None:
        if not self.browser.find(self.words.text()):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(self.words.text())
