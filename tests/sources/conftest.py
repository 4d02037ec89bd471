import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from factloom import Pipeline
from factloom.build.config import Config
from factloom.build.ingest import ingest_stages
from factloom.sources import WebOptions


@dataclass
class Ingested:
    texts: dict
    errors: dict
    skipped: dict
    result: object


@pytest.fixture
def ingest(folder, workspace):
    """Run a build as far as its documents, on `folder` or the sources given."""

    def run(*sources, web=None, **options):
        config = Config(web=WebOptions(**{"rate": 1000, "retries": 0} | (web or {})), **options)
        listing, parse = ingest_stages(config)
        pipeline = Pipeline("ingest", [listing, parse.with_options(threads=True)])  # no worker to wait for
        result = pipeline.execute(
            {"sources": list(sources or [folder.path])}, workspace=workspace, max_workers=1
        )
        return Ingested(
            {key: document.text.strip() for key, document in result.outputs.get("document", {}).items()},
            {error.item: error.error for error in result.errors},
            {skip.item: skip.reason for skip in result.skipped},
            result,
        )

    return run


@pytest.fixture
def holding(workspace):
    """Return the names of the workspace's files that hold some text."""
    return lambda text: [
        path.name for path in workspace.rglob("*") if path.is_file() and text.encode() in path.read_bytes()
    ]


@dataclass
class Visit:
    path: str
    headers: object
    time: float
    status: int = 0


@dataclass
class Page:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Site(ThreadingHTTPServer):
    """A web server on loopback. A path has a list of pages, which it gives in turn, repeating the last."""

    def __init__(self, host):
        super().__init__((host, 0), Answer)
        self.url = f"http://{host}:{self.server_port}"
        self.pages, self.visits, self.connections = {}, [], 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def put(self, path, body=b"", status=200, then=False, **headers):
        body = body.encode() if isinstance(body, str) else body
        page = Page(body, status, {name.replace("_", "-"): value for name, value in headers.items()})
        self.pages[path] = [*self.pages[path], page] if then else [page]
        return self.url + path

    def sitemap(self, path, *links, **headers):
        entries = "".join(f"<url><loc>{link}</loc></url>" for link in links)
        body = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
        return self.put(path, body, **headers)

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def handle_error(self, request, address):
        """The client hangs up on what it refuses."""

    def stop(self):
        self.shutdown()
        self.server_close()


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        pages = self.server.pages.get(self.path, [Page(status=404)])
        page = pages.pop(0) if len(pages) > 1 else pages[0]
        validators = ("If-None-Match", "ETag"), ("If-Modified-Since", "Last-Modified")
        is_same = any(self.headers.get(ask, "?") == page.headers.get(told) for ask, told in validators)
        self.server.visits.append(
            Visit(self.path, self.headers, time.monotonic(), 304 if is_same else page.status)
        )
        self.send_response(304 if is_same else page.status)
        for name, value in page.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if not is_same:
            self.wfile.writelines([page.body] if isinstance(page.body, bytes) else page.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def new_site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    sites = []

    def start(host="127.0.0.1"):
        try:
            sites.append(Site(host))
        except OSError:
            pytest.skip(f"needs the loopback address {host}")
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def site(new_site):
    return new_site()
