import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import pytest
import samples

from factloom import build_knowledge_base

MARKUP = "<img src=x onerror=document.title='run'></script><b>"
PREFIXES = """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
FIRST = {
    "places.ttl": f"""{PREFIXES}
        :within a owl:TransitiveProperty ; rdfs:label "lies within" .
        :seat a owl:FunctionalProperty . :opened a owl:FunctionalProperty .
        :mill rdfs:label "Old Mill" ; :within :oslo ; :opened 1851 .
        :oslo rdfs:label "Oslo" ; :within :norway .
        :norway rdfs:label "Norway" .
        :christiania rdfs:label "Christiania" ; :within :akershus .
        :ferry :callsAt :oslo .""",
    "hub.ttl": PREFIXES + "".join(f":loom{n:03} :madeBy :works .\n" for n in range(300)),
    "<i>odd.ttl": f"""{PREFIXES} # 🧵🧵 {MARKUP}\n:odd rdfs:label "Odd {MARKUP}" ; :note "🧵 {MARKUP}" .""",
    "curie.pdf": samples.pdf(["A short life.", "The winter was long.\n\nMarie Curie was born in Warsaw."]),
}
SECOND = {
    "places.ttl": FIRST["places.ttl"].replace(":ferry :callsAt :oslo .", ""),
    "guide.ttl": f"{PREFIXES} :mill :opened 1853 .",
}
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A folder with `docs` and their workspace `kb`, in two versions."""
    home = tmp_path_factory.mktemp("served")
    (home / "docs").mkdir()
    for files in (FIRST, SECOND):
        for name, content in files.items():
            (home / "docs" / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = build_knowledge_base([home / "docs"], workspace=home / "kb", max_workers=1)
        assert result.success, result.errors
    return home


@pytest.fixture
def markup():
    return MARKUP


@contextmanager
def serving(workspace, *options):
    command = [sys.executable, "-m", "factloom", "serve", "-w", workspace, "--port", "0", *options]
    environment = {name: value for name, value in os.environ.items() if name != "FACTLOOM_TOKEN"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            link = process.stdout.readline().strip()
            token = link.partition("token=")[2]
            url = f"http://127.0.0.1:{httpx.URL(link).port}"
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
                signed = {"authorization": f"Bearer {token}"}
                yield SimpleNamespace(link=link, url=url, http=http, signed=signed, process=process)
        finally:
            process.send_signal(signal.SIGINT)


@pytest.fixture(scope="session")
def server(home):
    """`factloom serve` with its defaults."""
    with serving(home / "kb") as running:
        yield running


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(*arguments))


@pytest.fixture
def api(server):
    def get(name, **parameters):
        return server.http.get(f"/api/{name}", params=parameters).raise_for_status().json()

    return get


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script's error, a breach of its policy, or a request to elsewhere."""
    faults = []
    with browser.new_context(reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        local = ("http://127.0.0.1:", "file:", "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield page
    assert not faults
