"""Marking in the browser, by keyboard, against a real server."""

import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import homework
import psutil
import pytest
from browsing import free_port, serving, watched_page
from homework import answered, attach, grade, marks, png
from playwright.sync_api import expect
from submissions import save

from wavelab.classroom.grading.tables import read_rows

expect.set_options(timeout=60_000)


@pytest.fixture(autouse=True)
def a_marked_class(tmp_path, monkeypatch):
    handout = homework.hand_out(tmp_path, monkeypatch)
    save(Path("in/ann.ipynb"), answered(handout, r"As $(a-b)^2 \ge 0$.", "Means are ordered."))
    save(Path("in/bob.ipynb"), attach(answered(handout, "All here: ![](attachment:p.png)"), png()))
    save(Path("in/cy.ipynb"), answered(handout, "Obvious.", "Nothing much."))
    save(Path("in/di.ipynb"), handout)
    assert grade() == 0


def reviewing(folder, port, *options):
    return serving(["review", "marks.csv", "--no-browser", "--port", str(port), *options], folder)


def the_server():
    (server,) = [child for child in psutil.Process().children() if "review" in child.cmdline()]
    return server


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key) if key in ("Enter", "Tab", "ArrowUp") else page.keyboard.type(key)


def answer_of(page, student):
    return page.locator("section", has=page.locator("h2", has_text=student))


def test_a_set_is_marked_by_keyboard_through_the_death_of_the_server(browser, tmp_path):
    port = free_port()
    with watched_page(browser) as page:
        with reviewing(tmp_path, port) as address:
            page.goto(address)
            expect(page.locator("header")).to_contain_text("2 of 8 marked")
            expect(page.get_by_role("link", name="Part 1: squares")).to_be_focused()
            press(page, "Enter")
            expect(answer_of(page, "ann").get_by_label("Points")).to_be_focused()
            press(page, "2.5", "Tab", "When is $a = b$?", "Enter", "30", "Enter")
            expect(answer_of(page, "bob")).to_contain_text("Give a number from 0 to 3")
            press(page, "3", "Enter")  # it stayed there, with the wrong points selected
            expect(page.locator("header")).to_contain_text("4 of 8 marked")
            expect(answer_of(page, "bob").locator("h2")).to_have_text("bob 3 of 3")
            the_server().kill()
            press(page, "1", "Tab", "Why?")
            expect(answer_of(page, "cy")).to_contain_text("Not saved yet")
        saved = {
            row.student: (row.points, row.comment)
            for row in read_rows(tmp_path / "marks-written")
            if row.entered
        }
        assert saved == {"ann": ("2.5", "When is $a = b$?"), "bob": ("3", "")}

        with reviewing(tmp_path, port) as address:
            page.goto(address)  # which also sends what the dead server never got
            expect(page.locator("header")).to_contain_text("5 of 8 marked")
            page.get_by_role("link", name="Part 1: squares").click()
            expect(answer_of(page, "cy").get_by_label("Comment")).to_have_value("Why?")
            expect(answer_of(page, "ann").get_by_label("Points")).to_be_focused()
            press(page, "Enter", "Enter", "ArrowUp", "2", "Enter", "Enter", "Enter")
            expect(page.locator("h1")).to_contain_text("Part 3")
            expect(answer_of(page, "ann").get_by_label("Points")).to_be_focused()
            photograph = answer_of(page, "bob").locator("img")  # he left this part empty
            expect(photograph).to_have_js_property("naturalWidth", 8)
            press(page, "2", "Enter", "1,5", "Enter", "0", "Enter", "Enter")
            expect(page.locator("header")).to_contain_text("8 of 8 marked")
            server = the_server()
            page.get_by_role("button", name="Finish").press("Enter")
            expect(page.locator("main")).to_contain_text("0 of 8 written answers are pending")
            assert server.wait(60) in (0, None)
        assert marks("score", "pending") == {
            "ann": ("5.5", "0"),
            "bob": ("4.5", "0"),
            "cy": ("2", "0"),
            "di": ("0", "0"),
        }

        alone = Path("marks-feedback/ann.html").rename("sent.html")
        page.goto(alone.resolve().as_uri())
        expect(page.locator("h2")).to_contain_text("5.5 of 6")
        expect(page.locator(".comment mjx-container svg")).to_be_visible()
        assert "$" not in page.locator("main").inner_text()
        page.goto(Path("marks-feedback/bob.html").resolve().as_uri())
        expect(page.locator("img")).to_have_js_property("naturalWidth", 8)


def test_names_can_be_hidden_and_stopping_writes_the_marks(browser, tmp_path):
    with reviewing(tmp_path, free_port(), "--hide-names") as address, watched_page(browser) as page:
        page.goto(address)
        page.get_by_role("link", name="Part 1: squares").click()
        expect(page.locator("section > h2")).to_contain_text([f"Student {n}" for n in range(1, 5)])
        assert not {"ann", "bob", "cy", "di"} & set(page.locator("body").inner_text().split())
        obvious = page.locator("section", has_text="Obvious.")
        obvious.get_by_label("Points").fill("1")
        page.get_by_role("button", name="Show names").click()
        expect(obvious.locator("h2")).to_have_text("cy 1 of 3")
    assert marks("hw-proof")["cy"] == ("1",)


def test_the_server_is_on_loopback_and_gives_nothing_without_its_token(tmp_path):
    (tmp_path / ".CONFIG").mkdir()
    wide_open = '{"ServerApp": {"ip": "0.0.0.0"}, "IdentityProvider": {"token": ""}}'
    (tmp_path / ".CONFIG/jupyter_server_config.json").write_text(wide_open)
    (picture,) = Path("marks-written/pictures").iterdir()
    key = read_rows(Path("marks-written"))[0].key
    with reviewing(tmp_path, free_port()) as address:
        url = urlsplit(address)
        listening = [c.laddr.ip for c in the_server().net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"]

        def reply(path, method="GET"):
            body = None if method == "GET" else b'{"points": "3", "comment": "", "seen": ""}'
            request = urllib.request.Request(f"http://{url.netloc}/{path}", body, method=method)
            try:
                with urllib.request.urlopen(request, timeout=60) as response:
                    return "login" if "/login" in response.url else response.status
            except urllib.error.HTTPError as error:
                return error.code

        for path in ("review/hw-proof.html", f"review/pictures/{picture.name}", "files/points.csv"):
            assert reply(path) in ("login", 403)
        assert reply(f"review/entries/{key}", "PUT") == reply("review/finish", "POST") == 403
        assert not any(row.entered for row in read_rows(Path("marks-written")))
        assert reply(f"review/entries/{key}?{url.query}", "PUT") == 200
        assert reply(f"api/kernels?{url.query}") == reply(f"api/contents?{url.query}") == 404
