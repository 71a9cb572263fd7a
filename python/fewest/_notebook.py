"""Reports as HTML. Everything that a model or its data says is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

# A notebook shows no more steps, layers or rows.
MOST_ROWS = 100


def lines(rows: Iterable[str]) -> str:
    text = escape("\n".join(rows))
    # A line break right after <pre> is dropped, so one is spared for that.
    return f'<pre style="margin:0;line-height:1.2;background:none">\n{text}</pre>'


def bar(size: int, largest: int) -> str:
    return f'<div style="width:{max(1, round(240 * size / largest))}px;height:1em;background:#c2410c"></div>'


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], omitted: int) -> str:
    """The cells are HTML already."""

    def row(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in rows)
    more = f"<p>and {omitted:,} more</p>" if omitted > 0 else ""
    return f"<table>{row('th', map(escape, headings))}{body}</table>{more}" if body else ""


def page(headline: str, body: str, notes: Iterable[str] = ()) -> str:
    footer = "".join(f"<div><small>{escape(note)}</small></div>" for note in notes)
    return f"<div><p><strong>{escape(headline)}</strong></p>{body}{footer}</div>"


def answer(story: dict[str, Any]) -> str:
    steps = ([str(k), lines([frame["label"]]), lines(frame["rows"])] for k, frame in enumerate(story["frames"]))
    return page(story["headline"], table(["", "move", "state"], steps, story["omitted"]), story["notes"])


def exploration(story: dict[str, Any], layers: list[int]) -> str:
    largest = max(layers, default=1)
    rows = ([str(moves), f"{size:,}", bar(size, largest)] for moves, size in enumerate(layers[:MOST_ROWS]))
    farthest = "".join(f"<p>a farthest state:</p>{lines(frame['rows'])}" for frame in story["frames"])
    return page(
        story["headline"], table(["moves", "states", ""], rows, len(layers) - MOST_ROWS) + farthest, story["notes"]
    )
