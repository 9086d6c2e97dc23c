"""The handwritten pages of MUSCIMA++ 2.0, in which every stroke is a node with a mask of its ink."""

import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from scoreseek.manuscript.staff import Image

LINE_SPACING = 29  # pixels


@dataclass(frozen=True, eq=False)
class Node:
    kind: str
    top: int
    left: int
    height: int
    width: int
    runs: str
    links: list["Node"]

    @property
    def x(self) -> float:
        return self.left + self.width / 2

    @property
    def y(self) -> float:
        return self.top + self.height / 2

    @cached_property
    def mask(self) -> Image:
        values, counts = np.array(self.runs.replace(":", " ").split(), int).reshape(-1, 2).T
        return np.repeat(values * 255, counts).astype(np.uint8).reshape(self.height, -1)

    def linked(self, kinds: str | tuple[str, ...]) -> list["Node"]:
        """Its parts whose kind starts so, from the bottom up."""
        return sorted((node for node in self.links if node.kind.startswith(kinds)), key=lambda node: -node.y)


def read_pages(archive: Path) -> Iterator[list[Node]]:
    with tarfile.open(archive) as pages:
        for member in pages:
            if member.name.endswith("D-ideal.xml") and (page := pages.extractfile(member)):
                records = [
                    {it.tag: it.text or "" for it in node} for node in ElementTree.parse(page).getroot()
                ]
                nodes = {record["Id"]: _node(record) for record in records}
                for record in records:
                    nodes[record["Id"]].links.extend(nodes[id] for id in record.get("Outlinks", "").split())
                yield list(nodes.values())


def _node(record: dict[str, str]) -> Node:
    top, left, height, width = (int(record[name]) for name in ("Top", "Left", "Height", "Width"))
    return Node(record["ClassName"], top, left, height, width, record.get("Mask", ""), [])
