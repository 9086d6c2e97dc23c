"""Hits as one HTML file that needs nothing else: no script, no link, no image outside it."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape

import cv2

from scoreseek.manuscript.exports.records import Finding, Passage, symbol_rectangle
from scoreseek.manuscript.staff import Image

_SNIPPET_WIDTH = 1800  # pixels at most
_BOX_COLOUR = (178, 114, 0)  # blue, green, red: a blue that no ink or rubric resembles

_STYLE = """
:root { color-scheme: light dark; --ink: #26211b; --faint: #6d655a; --rule: #ddd6ca; --paper: #fcfaf6;
  --accent: #0072b2 }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #ebe6dd; --faint: #a59d90; --rule: #403b34; --paper: #1c1a17; --accent: #56b4e9 } }
body { max-width: 58rem; margin: 3rem auto; padding: 0 1.25rem; background: var(--paper); color: var(--ink);
  font: 1.05rem/1.5 "Iowan Old Style", Palatino, Georgia, serif; overflow-wrap: anywhere }
h1 { margin: 0; font: 600 1.5rem/1.3 ui-monospace, Consolas, monospace }
h2, h3 { margin: 0; font-size: 1.1rem; font-weight: 600 }
p { margin: .4rem 0 }
header { margin-bottom: 2rem }
article, footer { padding: 1.25rem 0; border-top: 1px solid var(--rule); break-inside: avoid }
.line { display: flex; gap: .7rem; align-items: baseline }
.rank, .probability { white-space: nowrap; font-variant-numeric: lining-nums tabular-nums }
.probability { margin-left: auto; color: var(--accent); font-weight: 600 }
.rank, .aside, figcaption, dd { color: var(--faint); font-size: .9rem }
figure { margin: .6rem 0 .3rem }
img { display: block; max-width: 100%; max-height: 11rem; border-radius: 3px }
blockquote { margin: .6rem 0 0; padding-left: .8rem; border-left: 3px solid var(--accent);
  white-space: pre-wrap }
dd { margin: 0 0 .6rem }
table { margin: .4rem 0 1rem }
th { width: 9rem; color: var(--faint); font-weight: normal; text-align: left; vertical-align: top }
@media print { body { margin: 0; background: none } }
"""


def snippet(passage: Passage, page: Image) -> bytes:
    """A JPEG of the straightened staff, with the matched symbols boxed."""
    zoom = min(2.5, _SNIPPET_WIDTH / passage.staff.width)
    strip = passage.staff.strip(page, zoom)
    picture = cv2.cvtColor(strip, cv2.COLOR_GRAY2BGR if strip.ndim == 2 else cv2.COLOR_RGB2BGR)
    for mark in passage.every_mark or passage.marks:
        rectangle = symbol_rectangle(mark.token, mark.left, mark.right)
        left, right, top, bottom = (round(value * zoom) for value in rectangle)
        cv2.rectangle(picture, (left, top), (right, bottom), _BOX_COLOUR, 2)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def report(query: str, summary: str, findings: Sequence[Finding], snippets: Mapping[Passage, bytes]) -> str:
    best_on = {finding.passages[0].page: finding for finding in reversed(findings)}
    hits = "\n".join(_hit(hit, snippets, hit is best_on[hit.passages[0].page]) for hit in findings)
    return document(query, "A manuscript search", summary, f"{hits}\n{_sources(findings)}")


def document(title: str, kind: str, summary: str, body: str) -> str:
    """Only `body` is HTML."""
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{escape(title)} – scoreseek</title>
<style>{_STYLE}</style>
</head>
<body>
<header>
<p class="aside">{escape(kind)} made with scoreseek</p>
<h1>{escape(title)}</h1>
<p>{escape(summary)}</p>
</header>
{body}
</body>
</html>
"""


def _hit(finding: Finding, snippets: Mapping[Passage, bytes], with_page_notes: bool) -> str:
    start = finding.passages[0]
    figures = "".join(
        _figure(passage, snippets.get(passage), passage is start) for passage in finding.passages
    )
    remarks = f"{finding.occurrences} times" * (finding.occurrences > 1), "accepted" * finding.accepted
    asides = "".join(f'<span class="aside">{remark}</span> ' for remark in remarks if remark)
    texts = finding.notes + (finding.page_notes if with_page_notes else ())
    notes = "".join(f"<blockquote>{escape(text)}</blockquote>" for text in texts)
    return (
        f'<article><div class="line"><span class="rank">{finding.rank}</span> <h3>{_place(start)}</h3> '
        f"{asides}"
        f'<span class="probability" title="Probability">{finding.probability:.0%}</span></div>'
        f"{figures}{notes}</article>"
    )


def _figure(passage: Passage, jpeg: bytes | None, first: bool) -> str:
    caption = "" if first else f"<figcaption>Continued in {_place(passage)}</figcaption>"
    if jpeg is None:
        return f'{caption}<p class="aside">The image could not be loaded.</p>'
    symbols = escape(" ".join(mark.token for mark in passage.marks) or "The whole staff")
    source = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
    return f'<figure>{caption}<img alt="{symbols}" title="{symbols}" src="{source}"></figure>'


def _place(passage: Passage) -> str:
    return f"{escape(passage.leaf.title)}, staff {passage.number}"


def _sources(findings: Sequence[Finding]) -> str:
    leaves = [passage.leaf for finding in findings for passage in finding.passages]
    entries = []
    for book, credit, rights in dict.fromkeys(
        (leaf.book, leaf.source.credit, leaf.source.rights) for leaf in leaves
    ):
        lines = [escape(line) for line in (credit, rights and f"Rights: {rights}") if line]
        entries.append(
            f"<dt>{escape(book)}</dt><dd>{'<br>'.join(lines) or 'No credit or rights are recorded.'}</dd>"
        )
    return f"<footer><h2>Credits and rights</h2><dl>{''.join(entries)}</dl></footer>" if entries else ""
