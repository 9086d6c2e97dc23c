import re

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument

from scoreseek.gui import manual
from scoreseek.gui.manual import CONTENTS, Manual, page_html
from scoreseek.gui.tasks import VIEWS
from scoreseek.shipped import MANUAL


@pytest.fixture(scope="module")
def pages():
    return {page: page_html(page) for page in MANUAL.rglob("*.md")}


def leads_somewhere(pages, origin, link):
    name, _, anchor = link.partition("#")
    target = (origin.parent / name).resolve() if name else origin
    return (
        target.is_relative_to(MANUAL)
        and target.is_file()
        and (not anchor or f'id="{anchor}"' in pages[target])
    )


def test_every_view_has_its_place_in_the_manual(pages):
    assert [
        it.manual for it in VIEWS.values() if not leads_somewhere(pages, MANUAL / CONTENTS, it.manual)
    ] == []
    assert not leads_somewhere(pages, MANUAL / CONTENTS, "window.md#no-such-heading")


def test_every_link_and_picture_stays_within_the_manual(pages):
    links = [
        (page, link) for page, html in pages.items() for link in re.findall(r'(?:href|src)="(.*?)"', html)
    ]
    assert [it for it in links if not it[1].startswith("https:") and not leads_somewhere(pages, *it)] == []


def test_help_opens_at_the_view_and_follows_links(window, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    window.help.trigger()
    browser = window.manual.browser

    def at_top():
        return browser.cursorForPosition(QPoint(40, 12)).block().text()

    assert at_top() == "Identifying a melody"
    browser.anchorClicked.emit(QUrl("methods/manuscripts.md#slots"))
    assert at_top() == "Slots"
    browser.anchorClicked.emit(QUrl("https://example.org"))
    window.manual.back.trigger()
    assert (at_top(), opened) == ("Identifying a melody", [QUrl("https://example.org")])


def test_a_picture_is_found_beside_its_page(qtbot, tmp_path, monkeypatch, window):
    (tmp_path / "deep").mkdir()
    window.grab().save(str(tmp_path / "deep" / "window.png"))
    (tmp_path / "deep" / "page.md").write_text("![The window](window.png)")
    monkeypatch.setattr(manual, "MANUAL", tmp_path)
    (shown := Manual(window)).open("deep/page.md")
    assert shown.browser.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("window.png"))
    assert shown.browser.horizontalScrollBar().maximum() == 0
