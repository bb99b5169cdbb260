"""Students' Markdown as inert HTML. tests/browser/test_formulas.py looks at the mathematics."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from wavelab.classroom.grading.typesetting import definitions, from_markdown

MARKUP = [
    "<script>alert(1)</script> <img src=x onerror=alert(1)> </div></section><h2>bob 3 of 3</h2>",
    r"$\text{</math><script>alert(1)</script>}$ $\text{&lt;img src=x&gt;}$",
    r"$\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$ $\class{rubric}{x}$",
    r'<p title="$" onclick="alert(1)$">x</p> <img alt="$" src="https://example.org/$">',
    "[a link](javascript:alert(1)) ![](picture.png) **bold** $\\frac{$ $" + "{" * 900 + "$",
    "<style>* { display: none }</style><form><input name=points></form><base href=//example.org>",
    '<table><td style="position: fixed" id="finish" class="entry">x</td></table><svg><a>x</a>',
    "> " * 5000 + "*a " * 5000 + "\ud800 \ue0000\ue000",
]


def assert_inert(text):
    html = from_markdown(text)
    tags = BeautifulSoup(html, "html.parser").find_all()
    assert not {"script", "style", "form", "input", "base", "svg", "section"} & {
        t.name for t in tags
    }
    assert {name for tag in tags for name in tag.attrs} <= {"alt", "loading", "class"}
    assert all(tag["class"] == ["note"] for tag in tags if tag.has_attr("class"))
    assert html.count("<div") == html.count("</div")


@pytest.mark.parametrize("text", MARKUP, ids=range(len(MARKUP)))
def test_a_students_text_stays_inert(text):
    assert_inert(text)


@given(st.lists(st.sampled_from(" ".join(MARKUP[:-1]).split() + list("$`\n\"'<>")), max_size=12))
def test_so_does_any_mixture(pieces):
    assert_inert("".join(pieces))


@pytest.mark.parametrize(
    "text, shown",
    [
        ("$a_*b$ and $c*_d$", "$a_*b$ and $c*_d$"),
        (r"$$x \\ y \{ z$$", r"$$x \\ y \{ z$$"),
        ("$a<b$ and $c>d$", "$a<b$ and $c>d$"),
        (r"\\(a_*\\) or \\[b_*\\]", r"\(a_*\) or \[b_*\]"),
        (r"$\text{if $*a*$}$", r"$\text{if $*a*$}$"),
        (
            "\\begin{align*}\n- a \\\\\n+ b\n\\end{align*}",
            "\\begin{align*}\n- a \\\\\n+ b\n\\end{align*}",
        ),
        ("`$` *a* `$`", "$ a $"),
        ("It costs $5\n\n*or* $6", "It costs $5\nor $6"),
    ],
)
def test_markdown_leaves_formulas_alone(text, shown):
    assert BeautifulSoup(from_markdown(text), "html.parser").text.strip() == shown


def test_only_formulas_that_define_something_are_carried_to_later_cells():
    text = r"$x$, $$\newcommand{\E}{\mathbb E}$$, `$\def\a{}$`, $\left(\right)$ and $\def\b{2}$"
    assert definitions(text) == [r"\newcommand{\E}{\mathbb E}", r"\def\b{2}"]
