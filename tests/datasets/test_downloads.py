"""Downloads, against a server on loopback. No test here knows the publishers' host."""

import hashlib
import os
import socket
import tempfile
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from downloads import require

from wavelab.cli import main
from wavelab.datasets import MissingData, biscuits, cache_folder, downloads, fetch, is_cached

BODY = b"1,2,3\n" * 1000
STATUS = {"gone": 404, "busy": 429, "down": 503}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.get(self.path.rpartition("/")[2])
        if self.server.passing:
            fault = self.server.passing.pop(0)
        if fault == "dropped":
            return
        self.send_response(STATUS.get(fault, 200))
        if fault in STATUS and self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write({"cut": BODY[:100], "altered": BODY[::-1]}.get(fault, BODY))

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.requests, server.faults = [], {}
        server.passing, server.retry_after = [], None  # faults of the next few requests
        server.pauses = []
        monkeypatch.setattr(downloads, "time", SimpleNamespace(sleep=server.pauses.append))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        for name, file in downloads.FILES.items():
            served = file._replace(sha256=hashlib.sha256(BODY).hexdigest())
            monkeypatch.setitem(downloads.FILES, name, served)
        monkeypatch.setenv("WAVELAB_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def no_network(server, monkeypatch):
    with socket.socket() as closed:  # bound, so nobody else has the port, but not listening
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


def make_read_only(monkeypatch):
    cache_folder().mkdir(exist_ok=True)
    cache_folder().chmod(0o555)
    if os.access(cache_folder(), os.W_OK):  # root ignores the mode, so refuse as a mount would

        def refuse(*args, **kwargs):
            raise OSError(30, "Read-only file system")

        monkeypatch.setattr(tempfile, "NamedTemporaryFile", refuse)


def test_a_file_is_downloaded_once(server):
    assert not is_cached("biscuits")
    assert fetch("biscuits").read_bytes() == BODY
    assert fetch("biscuits") == cache_folder() / "cookie.rda"
    assert server.requests == ["/" + downloads.FILES["biscuits"].address]


@pytest.mark.parametrize(
    ("fault", "cause"), [("altered", "wrong checksum"), ("cut", "failed"), ("gone", "HTTPError")]
)
def test_a_bad_download_leaves_nothing_and_can_be_retried(server, fault, cause):
    server.faults["cookie.rda"] = fault
    with pytest.raises(MissingData, match=cause):
        fetch("biscuits")
    assert not list(cache_folder().iterdir())
    server.faults.clear()
    assert fetch("biscuits").read_bytes() == BODY


@pytest.mark.parametrize(
    ("faults", "retry_after", "pauses"),
    [
        (["dropped", "cut"], None, [1, 4]),
        (["down"], None, [1]),
        (["down"], "9", [9]),
        (["busy", "busy"], "3", [3, 4]),
        (["busy"], "60", [60]),
        (["busy"], None, [20]),
        (["busy"], "soon", [20]),
    ],
)
def test_a_passing_fault_is_waited_out(server, faults, retry_after, pauses):
    server.passing, server.retry_after = list(faults), retry_after
    assert fetch("biscuits").read_bytes() == BODY
    assert server.pauses == pauses


def test_the_host_may_name_a_time_of_day(server):
    until = int(time.time()) + 50
    server.passing, server.retry_after = ["busy"], formatdate(until, usegmt=True)
    fetch("biscuits")
    assert until - time.time() <= server.pauses[0] <= 50


@pytest.mark.parametrize(("fault", "tries"), [("gone", 1), ("altered", 1), ("down", 3), ("cut", 3)])
def test_a_lasting_fault_is_given_up(server, fault, tries):
    server.faults["cookie.rda"] = fault
    with pytest.raises(MissingData):
        fetch("biscuits")
    assert (len(server.requests), len(server.pauses)) == (tries, tries - 1)


@pytest.mark.parametrize(("retry_after", "tries"), [("600", 1), ("5", 3)])
def test_a_host_that_wants_a_rest_is_asked_for_no_other_file(server, capsys, retry_after, tries):
    server.faults["cookie.rda"], server.retry_after = "busy", retry_after
    assert main(["data"]) == 1
    assert len(server.requests) == tries
    said = capsys.readouterr().err
    assert f"a pause of {retry_after} seconds" in said and said.count("save it as") == 3


def test_without_a_network_the_message_says_what_to_fetch_and_where_to_put_it(no_network):
    with pytest.raises(MissingData) as caught:
        biscuits()
    assert f"{downloads.HOST}/{downloads.FILES['biscuits'].address}" in str(caught.value)
    assert str(cache_folder() / "cookie.rda") in str(caught.value)
    (cache_folder() / "cookie.rda").write_bytes(BODY)  # follow the advice
    assert fetch("biscuits").read_bytes() == BODY


def test_a_damaged_file_is_replaced_only_by_a_good_one(server):
    path = fetch("biscuits")
    path.write_bytes(b"half")
    server.faults["cookie.rda"] = "cut"
    with pytest.raises(MissingData, match="is damaged"):
        fetch("biscuits")
    assert path.read_bytes() == b"half"
    server.faults.clear()
    assert fetch("biscuits").read_bytes() == BODY


def test_a_read_only_cache_serves_what_it_has_and_explains_the_rest(server, monkeypatch):
    fetch("biscuits")
    make_read_only(monkeypatch)
    assert fetch("biscuits").read_bytes() == BODY
    with pytest.raises(MissingData, match=r"cannot be written to.*WAVELAB_DATA"):
        fetch("olive_oils")
    assert len(server.requests) == 1


def test_the_command_fetches_what_it_can_and_reports_the_rest(server, capsys):
    server.faults["cookie.rda"] = "altered"
    assert main(["data"]) == 1
    assert "cookie.rda is not in the cache" in capsys.readouterr().err
    assert is_cached("olive_oils") and is_cached("abs_scans")
    server.faults.clear()
    assert main(["data"]) == 0
    assert main(["data", "--check"]) == 0


def test_checking_and_skipping_never_download(server, capsys):
    assert main(["data", "--check"]) == 1
    assert capsys.readouterr().err.count("save it as") == 3
    with pytest.raises(pytest.skip.Exception, match=r"fetch http.*ABS_plastic\.csv and save it"):
        require("abs_scans")
    assert not server.requests


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="biscuits, olive_oils, abs_scans"):
        fetch("wheat")


@pytest.fixture
def beside_the_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cookie.rda"


def test_a_file_beside_the_notebook_is_used_and_cached(server, beside_the_notebook):
    beside_the_notebook.write_bytes(BODY)
    assert fetch("biscuits").read_bytes() == BODY == beside_the_notebook.read_bytes()
    assert is_cached("biscuits") and not server.requests


def test_it_is_used_even_if_the_cache_cannot_be_written(tmp_path, beside_the_notebook):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    beside_the_notebook.write_bytes(BODY)
    assert fetch("biscuits") == beside_the_notebook


def test_a_wrong_file_beside_the_notebook_is_named_and_left_alone(no_network, beside_the_notebook):
    beside_the_notebook.write_text("<html>")
    with pytest.raises(MissingData, match=r"cookie\.rda in .* is not the published file"):
        fetch("biscuits")
    assert beside_the_notebook.read_text() == "<html>" and not is_cached("biscuits")


def test_only_a_downloads_address_becomes_a_link():
    url = downloads.FILES["biscuits"].url
    html = downloads.linked(f"<b> https://example.org {url}")
    assert html.startswith(f'&lt;b&gt; https://example.org <a href="{url}"')
