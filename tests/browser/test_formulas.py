"""A marker sees the mathematics that the student saw in JupyterLab, and nothing of it can act."""

import io
from pathlib import Path

import homework
import numpy as np
import pytest
from browsing import open_lesson, serving, watched_page
from homework import answered, grade
from nbformat.v4 import new_markdown_cell, new_notebook
from PIL import Image, ImageFilter
from playwright.sync_api import expect
from submissions import save

FORMULAS = [
    r"$$x = 1 \\ y = 2$$",
    r"\begin{gather} a + b = c \\ x = y \end{gather}",
    r"\begin{eqnarray} f(x) &=& x^2 + 1 \\ &\le& 2 \end{eqnarray}",
    "\\begin{align*}\n|d_{jk}| &\\le 2^{-j} V \\\\\n&< \\epsilon\n\\end{align*}",
    r"$$\frac{\cancel{2} x}{\cancel{2}} = x$$",
    r"$a \not= b \not\in S$",
    r"$$E = mc^2 \tag{3}$$",
    r"$$|x| = \begin{cases} x & \text{if $x \ge 0$} \\ -x & \text{otherwise} \end{cases}$$",
    r"$$\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}$$",
    r"$$\sum_{k=1}^n \int_0^1 f_k(t) \, dt$$",
    r"$$\underbrace{a + \dots + a}_{n}$$",
    r"$\mathbb{E}\,\mathcal{N}(\boldsymbol{\mu}, \mathbf{I})$",
    r"$\left\lVert \hat\theta - \theta \right\rVert_2^2$",
    r"$$\operatorname*{arg\,min}_{t} R(t)$$",
    r"$a_*b + c*_d < e > f$",
    r"$\newcommand{\ip}[2]{\langle #1, #2 \rangle} \ip{u}{\psi_{jk}}$",
    r"\\[ \sqrt[3]{x + y} \\]",
    r"$\binom{n}{k} \coloneqq \tfrac{n!}{k!}$",
    r"$$\boxed{X_n \xrightarrow{d} Z}$$",
    r"$$\begin{aligned} p &\overset{?}{=} q \\ r &\equiv s \pmod 2 \end{aligned}$$",
]


@pytest.fixture
def handout(tmp_path, monkeypatch):
    return homework.hand_out(tmp_path, monkeypatch)


def ink(element):
    """What an element shows, without its margins and with wide gaps closed up."""
    element.scroll_into_view_if_needed()
    expect(element.locator("mjx-container")).to_be_visible(timeout=60_000)
    element.evaluate("() => document.fonts.ready")
    dark = 255 - np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("L"))
    rows, columns = np.flatnonzero(dark.max(axis=1) > 128), dark.max(axis=0) > 128
    near_ink = np.convolve(columns, np.ones(rows[-1] - rows[0] + 1), "same") > 0
    dark = dark[rows[0] : rows[-1] + 1, near_ink]
    used = np.flatnonzero(dark.max(axis=0) > 128)
    return Image.fromarray(dark[:, used[0] : used[-1] + 1])


def likeness(a, b):
    """The correlation of two pictures, a little blurred, or 0 if their shapes differ by a sixth."""
    if abs(np.log(a.width / a.height * b.height / b.width)) > np.log(7 / 6):
        return 0
    size = round(48 * a.width / a.height), 48
    pair = [
        np.asarray(p.resize(size).filter(ImageFilter.GaussianBlur(2.5))).ravel() for p in (a, b)
    ]
    return np.corrcoef(pair)[0, 1]


def test_twenty_kinds_of_formula_look_as_they_do_in_jupyterlab(browser, handout, tmp_path):
    large = ".jp-RenderedMarkdown, .writing { font-size: 30px !important; padding: 20px 0 }"
    cells, kernel = [*map(new_markdown_cell, FORMULAS)], handout.metadata
    save(Path("lab/formulas.ipynb"), new_notebook(cells=cells, metadata=kernel))
    with (
        serving(["lab", "lab", "--no-browser"], tmp_path, every_cell=True) as lab,
        watched_page(browser, 1600, 900) as page,
    ):
        open_lesson(page, lab, "formulas.ipynb")
        page.add_style_tag(content=large + ".jp-cell-toolbar { display: none }")
        cells = page.locator(".jp-MarkdownCell .jp-RenderedMarkdown")
        expect(cells.locator("mjx-container")).to_have_count(len(FORMULAS), timeout=60_000)
        theirs = [ink(cell) for cell in cells.all()]

    for number, formula in enumerate([*FORMULAS, "$$x = 1 y = 2$$"]):
        save(Path(f"in/s{number:02}.ipynb"), answered(handout, formula))
    assert grade() == 0
    with watched_page(browser, 1600, 900) as page:
        page.goto(Path("marks-written/hw-proof.html").resolve().as_uri())
        page.add_style_tag(content=large + "header { position: static }")
        ours = [ink(answer) for answer in page.locator(".writing").all()]
    alike = np.array([[likeness(a, b) for b in ours] for a in theirs])
    assert alike.diagonal().min() > 0.8, FORMULAS[alike.diagonal().argmin()]
    np.fill_diagonal(alike, 0)
    assert alike.max() < 0.8  # so the comparison does tell formulas apart


ACTIVE = r"""
<script>document.title = "ran"</script><img src="x" onerror="document.title = 'ran'">
![](https://example.org/a.png) [link](https://example.org) <link rel=prefetch href=//example.org>

$\href{https://example.org}{x}$
$\style{position: fixed; inset: 0; background: url(//example.org/b)}{x}$
$\mmlToken{mi}[href="javascript:alert(1)", id="finish", class="rubric"]{x}$ $\require{physics}$
$\bbox[background: url(https://example.org/c)]{x}$ $\def\a{\a\a}\a$
$\raise{200em}{\rule{300em}{90em}}$
"""
DEFINES = r"""
$\newcommand{\mine}{777} \renewcommand{\le}{\ge} \def\pi{888} \let\alpha\beta$
$\definecolor{red}{rgb}{0,1,0}$
$\DeclareMathOperator{\sin}{cos} \DeclarePairedDelimiter{\abs}{[}{]} \newenvironment{matrix}{999}{}$
"""
USES = r"$\mine \le \pi \alpha \sin \abs{x} \begin{matrix} 1 \end{matrix} \color{red}{y}$"


def test_an_answer_neither_acts_nor_reaches_a_classmates(browser, handout):
    def shown(answer):
        answer.scroll_into_view_if_needed()
        expect(answer.locator("mjx-assistive-mml").last).to_be_attached(timeout=60_000)
        return answer.locator("mjx-assistive-mml").last.inner_html()

    save(Path("in/a.ipynb"), answered(handout, USES, USES))
    save(Path("in/b.ipynb"), answered(handout, ACTIVE + DEFINES, USES))
    save(Path("in/c.ipynb"), answered(handout, USES))
    assert grade() == 0
    with watched_page(browser) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(Path("marks-written/hw-proof.html").resolve().as_uri())
        before, active, after = page.locator(".writing").all()
        shown(active)
        assert shown(after) == shown(before) and r"\mine" in shown(after)
        assert page.title() == "Part 1: squares" and all(
            url.startswith("file:") for url in requests
        )
        assert active.locator("a[href], #finish, .rubric").count() == 0
        assert active.evaluate("box => ![...box.querySelectorAll('a')].some(a => a.href?.baseVal)")
        after.scroll_into_view_if_needed()
        after.click(trial=True, timeout=10_000)  # nothing lies over it

        # A student's own macros do hold in their later parts, as in their notebook.
        page.goto(Path("marks-written/hw-meaning.html").resolve().as_uri())
        other, own = page.locator(".writing").all()
        assert all(number in shown(own) for number in ("777", "888", "999"))
        assert "777" not in shown(other)
