"""What a teacher does and sees in the lesson."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.melodies.user import choose


class Teacher:
    def __init__(self, window, settle):
        self.window, self.project, self._settle = window, window.project, settle
        self.press("6", modifier=Qt.KeyboardModifier.ControlModifier)
        assert window.lesson.isVisible()
        self.room = window.lesson.classroom
        self.slide = self.room.slide

    def wait(self):
        self._settle(self.window)

    def press(self, *keys, modifier=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            QTest.keyClick(QApplication.focusWidget() or self.window, getattr(Qt.Key, f"Key_{key}"), modifier)
            self.wait()

    def choose(self, box, text):
        assert box.isVisible()
        assert box.findText(text) >= 0
        choose(box, text)
        self.wait()

    def choose_melody(self, words):
        chooser = self.room.melodies.melody
        assert chooser.isEnabled()
        chooser.showPopup()
        chooser.filter.setText(words)
        QTest.keyClick(chooser.filter, Qt.Key.Key_Return)
        self.window.activateWindow()  # as a window manager would
        self.wait()

    def trigger(self, action):
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def click(self, kind, value):
        self.read()
        target = min((t for t in self.slide.targets if t.kind == kind), key=lambda t: abs(t.value - value))
        QTest.mouseClick(self.slide, Qt.MouseButton.LeftButton, pos=target.rect.center().toPoint())
        self.wait()
        return target.value

    def ask(self, text):
        box = self.room.staves.query
        box.setFocus()
        box.selectAll()
        QTest.keyClicks(box, text)
        self.press("Return")

    def read(self):
        """All the text painted on the slide: the sentence first, and the term last."""
        self.slide.grab()
        return self.slide.written

    def go_to(self, topic):
        """Forwards, within the chapter."""
        assert self.slide.step, self.slide.hint
        while self.slide.step.topic != topic:
            at = self.room.position.value()
            assert at < self.room.position.maximum(), f"no step on {topic}"
            self.press("Right")
            assert self.room.position.value() == at + 1
        return self.read()

    def walk(self):
        """The rest of the chapter, as (topic, text) pairs."""
        while True:
            yield self.slide.step.topic, self.read()
            if self.room.position.value() == self.room.position.maximum():
                return
            self.press("Right")
