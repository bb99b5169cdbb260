"""Serve a review to this computer alone. Jupyter Server supplies the token and the other guards."""

import json
import secrets
import signal
from typing import Any

from jupyter_server.base.handlers import APIHandler, AuthenticatedFileHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from tornado import web
from traitlets.config import Config

from wavelab.classroom.grading import pages, pictures
from wavelab.classroom.grading.entries import Review


class _Server(ServerApp):
    """Jupyter Server without kernels, terminals or a file browser."""

    default_services = ("security",)  # type: ignore[assignment]
    review: Review
    hide_names = False
    said: list[str] | None = None  #: what was written at the end

    def load_config_file(self, *_: Any, **__: Any) -> None:
        """No setting of the user's may open the class's answers to other computers."""

    def init_signal(self) -> None:
        """Ctrl+C stops it at once, and so does a request to terminate."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)


class _Handler(JupyterHandler):
    @property
    def server(self) -> _Server:
        return self.settings["serverapp"]

    @property
    def live(self) -> pages.Live:
        return pages.Live(self.xsrf_token.decode(), self.server.hide_names)


class _Page(_Handler):
    @web.authenticated
    def get(self, name: str) -> None:
        self.set_header("Cache-Control", "no-store")  # going back must show the latest entries
        try:
            points = self.server.review.points()
        except (ValueError, OSError) as error:
            self.set_status(409)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.finish(f"{error}\n\nMend this, and reload the page.")
            return
        if name in points.record.written:
            self.finish(pages.question_page(name, points, self.live))
        else:
            self.finish(pages.index_page(points, self.live))


class _Script(_Handler):
    @web.authenticated
    def get(self, name: str) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.finish(pages.mathjax() if name == pages.SCRIPT else pages.asset(name))


class _Entry(APIHandler, _Handler):
    @web.authenticated
    def put(self, key: str) -> None:
        review = self.server.review
        try:
            sent = json.loads(self.request.body)
            entry = review.enter(key, sent["points"], sent["comment"], sent["seen"].split())
        except KeyError:
            raise web.HTTPError(410, "that answer has changed; reload the page.") from None
        except (ValueError, OSError) as error:
            raise web.HTTPError(409, "%s", error) from None
        most = next(p.points for p, _, script in review.record.scripts() if script.key == key)
        reply = {
            "pending": entry.points is None,
            "mark": "pending" if entry.points is None else f"{entry.points:g} of {most}",
            "fault": entry.fault[:1].upper() + entry.fault[1:],
            "seen": " ".join(row.id for row in entry.rows),
            "done": review.points().progress()[0],
        }
        self.finish(json.dumps(reply))


class _Names(_Handler):
    @web.authenticated
    def post(self) -> None:
        self.server.hide_names = bool(self.get_body_argument("hide", ""))
        known = map(pages.question_file, self.server.review.record.written)
        page = self.get_body_argument("page", "")
        self.redirect(page if page in known else pages.INDEX, status=303)


class _Finish(_Handler):
    @web.authenticated
    async def post(self) -> None:
        review = self.server.review
        try:
            said = self.server.said = review.finish()
        except (ValueError, OSError) as error:
            await self.finish(pages.finished_page([str(error)], False, self.live))
        else:
            await self.finish(pages.finished_page(said, True, self.live))
            self.server.stop()


def serve(review: Review, port: int, open_browser: bool, hide_names: bool) -> list[str]:
    """Serve until Finish or Ctrl+C, bring the marks up to date, and return what was written."""
    config = Config()
    config.IdentityProvider.token = token = secrets.token_hex(24)
    server = _Server(
        config=config,
        ip="127.0.0.1",
        port=port,
        open_browser=open_browser,
        root_dir=str(review.written.resolve()),
        default_url=f"/review/{pages.INDEX}",
        allow_root=True,  # containers run as root
        log_level="ERROR",
    )
    server.review, server.hide_names = review, hide_names
    server.initialize([], find_extensions=False)
    stored = {"path": str(review.written.resolve() / pictures.FOLDER)}
    handlers: list[Any] = [
        (r"/review/([^/]+)\.html", _Page),
        (r"/review/(mathjax\.js|marking\.js)", _Script),
        (rf"/review/{pictures.FOLDER}/([^/]+)", AuthenticatedFileHandler, stored),
        (r"/review/entries/([^/]+)", _Entry),
        (r"/review/names", _Names),
        (r"/review/finish", _Finish),
    ]
    server.web_app.add_handlers(".*$", handlers)
    print(f"Mark at http://127.0.0.1:{server.port}{server.default_url}?token={token}")
    print("Press Finish there, or Ctrl+C here, to bring the marks up to date.", flush=True)
    try:
        server.start()
    finally:
        server.remove_server_info_file()
        server.remove_browser_open_files()
    return server.said or review.finish()
