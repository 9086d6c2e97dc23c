"""Pages that no recogniser of early notation should claim to read: modern scores and tablature."""

import tarfile
from random import Random
from xml.etree import ElementTree

import cv2
import numpy as np
import verovio
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

FONTS = ("Leipzig", "Bravura", "Gootville", "Leland", "Petaluma")
_SVG = "{http://www.w3.org/2000/svg}"
_WIDTH, _HEIGHT = 1470, 2079


def engraved(score, font="Leipzig"):
    """The first page of a score in any format that verovio reads, as grey pixels."""
    QApplication.instance() or QApplication([])
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"font": font, "header": "none", "footer": "none", "breaks": "auto"})
    assert toolkit.loadData(score)
    page = ElementTree.fromstring(toolkit.renderToSVG(1))
    # QtSvg draws no nested picture, and no text inside other text.
    inner = page.find(f"{_SVG}svg")
    for text in inner.iter(f"{_SVG}text"):
        text.text, text[:] = "".join("".join(text.itertext()).split()), []
        text.attrib |= {"font-size": "380", "font-family": "serif", "stroke": "none"}
    picture = ElementTree.Element(f"{_SVG}svg", viewBox=inner.get("viewBox"))
    picture.extend(page.findall(f"{_SVG}defs"))
    ElementTree.SubElement(picture, f"{_SVG}g", stroke="black").extend(inner)
    ElementTree.register_namespace("", _SVG[1:-1])
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    image = QImage(_WIDTH, _HEIGHT, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        QSvgRenderer(ElementTree.tostring(picture)).render(painter)
    return np.frombuffer(image.constBits(), np.uint8).reshape(_HEIGHT, _WIDTH, 4)[..., 0].copy()


def modern_tune(seed, bars=48):
    """Random notes in ABC."""
    chance = Random(seed)
    rhythms = ("x2 x2 x2 x2", "xxxx x2 x2", "x4 xx x2", "x3 x x4", "xx xx x2 x2")
    music = "|".join(chance.choice(rhythms) for _ in range(bars))
    notes = "".join(chance.choice("EFGABcde") if sign == "x" else sign for sign in music)
    return f"X:1\nT:Tune\nM:4/4\nL:1/8\nK:G\n{notes}|]\n"


def tablature(seed, kind="tab.lute.french", lines=6):
    """Random chords in MEI."""
    chance = Random(seed)

    def chord():
        courses = chance.sample(range(1, lines + 1), chance.choice((1, 1, 2, 3)))
        notes = "".join(f'<note tab.course="{it}" tab.fret="{chance.randrange(6)}"/>' for it in courses)
        return f'<tabGrp dur="4"><tabDurSym/>{notes}</tabGrp>'

    bars = "".join(
        f'<measure><staff n="1"><layer>{"".join(chord() for _ in range(4))}</layer></staff></measure>'
        for _ in range(70)
    )
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><music><body><mdiv><score>'
        f'<scoreDef><staffGrp><staffDef n="1" lines="{lines}" notationtype="{kind}">'
        '<tuning tuning.standard="lute.renaissance.6"/></staffDef></staffGrp></scoreDef>'
        f"<section>{bars}</section></score></mdiv></body></music></mei>"
    )


def handwritten(archive, chosen):
    """Names and pixels of a slice of the pages of MUSCIMA++, put together from their symbols' masks."""
    with tarfile.open(archive) as pages:
        for member in [it for it in pages if it.name.endswith("D-ideal.xml")][chosen]:
            page = np.zeros((2500, 3600), bool)
            for node in ElementTree.parse(pages.extractfile(member)).getroot():
                if node.findtext("ClassName") not in ("staff", "staffSpace") and node.findtext("Mask"):
                    top, left, height = (int(node.findtext(name)) for name in ("Top", "Left", "Height"))
                    runs = np.array([run.split(":") for run in node.findtext("Mask").split()], int)
                    mask = np.repeat(runs[:, 0] > 0, runs[:, 1]).reshape(height, -1)
                    page[top : top + height, left : left + mask.shape[1]] |= mask
            pixels = np.where(page, 20, 240).astype(np.uint8)
            yield member.name[-22:-12], cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
