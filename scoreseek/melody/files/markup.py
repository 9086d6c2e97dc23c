"""Opening XML, plain or in a compressed MusicXML archive."""

import io
import re
import zipfile
import zlib
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from scoreseek.errors import InputError
from scoreseek.text import decode

MAX_UNPACKED_BYTES = 50_000_000
ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")


def parse_xml(data: bytes) -> Element:
    """The root element, with namespaces dropped from every tag.

    ElementTree never fetches a DTD or an external entity, and its parser bounds the growth of internal ones.
    """
    declared = ENCODING.match(data)
    try:
        root = ElementTree.fromstring(decode(data, declared[1].decode() if declared else "utf-8").lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"it is not well-formed XML ({error})") from error
    if "}" in root.tag:
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    return root


def text_of(element: Element) -> str:
    """An element's words, whatever markup they are in. An MEI title's subordinate parts are left out."""
    words = [element.text or ""]
    for child in element:
        if child.tag != "titlePart" or child.get("type") == "main":
            words.append(" " if child.tag == "lb" else "".join(child.itertext()))
        words.append(child.tail or "")
    return " ".join("".join(words).split())


def parse_archive(data: bytes) -> Element:
    """The root element of the score in an .mxl archive."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if name.endswith((".xml", ".musicxml"))]
            if "META-INF/container.xml" in names:
                container = _parse_member(archive, "META-INF/container.xml")
                names = [root_file.get("full-path", "") for root_file in container.iter("rootfile")]
            if not names or names[0] not in archive.namelist():
                raise InputError("the archive holds no score")
            return _parse_member(archive, names[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"the archive cannot be unpacked ({error})") from error


def _parse_member(archive: zipfile.ZipFile, name: str) -> Element:
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("the archive is packed by a method that MusicXML does not allow")
    with archive.open(name) as member:
        data = member.read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB")
    return parse_xml(data)
