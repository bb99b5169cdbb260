"""Markdown as JupyterLab shows it, in HTML that can neither run nor load anything foreign.

As in JupyterLab, the formulas are taken out before the Markdown is read, so that their ``_`` and
``\\\\`` survive. They go back in as text, which MathJax typesets in the browser.
"""

import re
from collections.abc import Callable, Iterator
from html import escape
from urllib.parse import unquote

import mistune
import nh3

from wavelab.classroom.grading.pictures import FOLDER

Finder = Callable[[str], str | None]  #: from a picture's reference to its stored name, if any

_TOKEN = re.compile(
    r"""
      ^(?P<fence>```+|~~~+)[^`\n]*\n(?s:.*?)(?:^(?P=fence)|\Z)  # a block of code
    | (?<![`\\])(?P<ticks>`++)(?:(?!(?P=ticks)).)++(?P=ticks)   # code within a line
    | (?P<blank_line>\n[ \t\r]*\n)
    | \\\\[][()] | \\[{}$] | \\(?:begin|end)\{[A-Za-z]*\*?\} | \$\$? | [{}]
    """,
    re.X | re.M,
)
_CLOSERS = {"$": "$", "$$": "$$", r"\\(": r"\\)", r"\\[": r"\\]"}
_DEFINES = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|let|Declare\w+)(?![a-z])")
_MARK = "\ue000"  # of private use, so it stands round a formula's number and nowhere else

_TAGS = {
    "a", "b", "blockquote", "br", "caption", "center", "code", "dd", "del", "details", "div", "dl",
    "dt", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "i", "img", "ins", "kbd", "li", "mark",
    "ol", "p", "pre", "s", "small", "span", "strike", "strong", "sub", "summary", "sup", "table",
    "tbody", "td", "tfoot", "th", "thead", "tr", "tt", "u", "ul",
}  # fmt: skip
_TABLE_CELL = {"colspan", "rowspan", "style"}
_ATTRIBUTES = {
    "*": set(),
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "td": _TABLE_CELL,
    "th": _TABLE_CELL,
}
_PARSERS = {
    tags: mistune.create_markdown(
        renderer=mistune.HTMLRenderer(escape=not tags, allow_harmful_protocols=True),  # nh3 follows
        plugins=["table", "strikethrough"],
    )
    for tags in (True, False)
}


def from_markdown(text: str, find_picture: Finder = lambda _: None, *, tags: bool = True) -> str:
    """Markdown as inert HTML, in which the formulas await MathJax.

    Without ``tags``, any HTML in the text is shown as it was typed.
    """
    text = text.replace(_MARK, "")
    formulas: list[str] = []
    pieces, position = [], 0
    for start, end in _formulas(text):
        pieces += [text[position:start], f"{_MARK}{len(formulas)}{_MARK}"]
        formulas.append(escape(_for_mathjax(text[start:end])))
        position = end
    try:
        html = str(_PARSERS[tags](_encodable("".join(pieces) + text[position:])))
    except RecursionError:
        return f"<pre>{escape(text)}</pre>"
    by_mark = {f"{_MARK}{number}{_MARK}": formula for number, formula in enumerate(formulas)}
    html = re.sub(rf"{_MARK}\d+{_MARK}", lambda mark: by_mark.get(mark[0], ""), html)
    return from_html(html, find_picture)


def from_html(html: str, find_picture: Finder) -> str:
    """Only the tags that format text. A link loses its address, and a picture must be stored."""
    missing = []

    def checked(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "style":
            return value if re.fullmatch(r"text-align: ?(left|right|center);?", value) else None
        if attribute != "src":
            return value
        if name := find_picture(unquote(value)):
            return f"{FOLDER}/{name}"
        missing.append(unquote(value).removeprefix("attachment:")[:200])
        return None

    html = nh3.clean(
        _encodable(html),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=checked,
        set_tag_attribute_values={"img": {"loading": "lazy"}},
        url_schemes={"attachment", "data", "file", "http", "https"},  # so that each is checked
        link_rel=None,
    )
    for reference in missing:
        html += note(f"Not shown: {reference} was not handed in as a PNG, JPEG, GIF or WebP file.")
    return html


def picture(name: str) -> str:
    """The tag that shows a stored picture."""
    return f'<p><img src="{FOLDER}/{name}" alt="A picture in the answer" loading="lazy"></p>'


def note(text: str) -> str:
    """A remark by wavelab within an answer."""
    return f'<p class="note">{escape(text)}</p>'


def definitions(text: str) -> list[str]:
    """The TeX of each formula that defines a macro, which later cells of a notebook may use."""
    if not _DEFINES.search(text):
        return []
    formulas = (text[start:end] for start, end in _formulas(text))
    delimiters = r"\A(?:\$+|\\\\[(\[])|(?:\$+|\\\\[)\]])\Z"
    return [re.sub(delimiters, "", tex) for tex in formulas if _DEFINES.search(tex)]


def _formulas(text: str) -> Iterator[tuple[int, int]]:
    """Where each formula starts and ends. None goes past a blank line or ends within braces."""
    closer, start, depth = None, 0, 0
    for token in _TOKEN.finditer(text):
        if token["blank_line"]:
            closer = None
        elif closer is None:
            opens_environment = token[0].startswith(r"\begin")
            closer = r"\end" + token[0][6:] if opens_environment else _CLOSERS.get(token[0])
            start, depth = token.start(), 0
        elif token[0] in ("{", "}"):
            depth = depth + 1 if token[0] == "{" else max(0, depth - 1)
        elif token[0] == closer and not depth:
            yield start, token.end()
            closer = None


def _for_mathjax(formula: str) -> str:
    """A notebook doubles the backslash of the delimiters that are brackets."""
    return formula[1:-3] + formula[-2:] if formula.startswith("\\\\") else formula


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, which is no character."""
    return text.encode(errors="replace").decode()
