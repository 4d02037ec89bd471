import subprocess
import sys

import pytest
import samples
from playwright.sync_api import expect

GATED_BUILD = """
import pathlib, sys, time
from factloom import build_knowledge_base, preset, stage

@stage(each=True)
def review(document):
    while "held" in document.text and not pathlib.Path("open").exists():
        time.sleep(0.05)

pipeline = preset("fast")
pipeline.add_stage(review)
build_knowledge_base(["docs"], workspace="kb", pipeline=pipeline, max_workers=2)
"""


@pytest.fixture
def start_build(folder, tmp_path, workspace):
    """Start a build in another process. It cannot end before the file `open` exists."""
    workspace.mkdir()
    folder.write("a.ttl", ":door :is :held .")
    folder.write("b.ttl", ":window :is :free .")
    folder.write("torn.pdf", samples.truncated_pdf())
    started = []
    yield lambda: started.append(subprocess.Popen([sys.executable, "-c", GATED_BUILD], cwd=tmp_path))
    for process in started:
        process.kill()
        process.wait()


def test_a_first_build_is_watched_paused_and_resumed_from_the_page(
    page, serve, start_build, workspace, tmp_path
):
    page.goto(serve(workspace, "--edit").link)
    page.locator("main").get_by_role("link", name="Runs").click()
    expect(page.get_by_text("Nothing has run here yet")).to_be_visible()
    start_build()
    status = page.locator(".lead .tag")
    expect(status).to_have_text("running")
    expect(page.locator(".stage.running", has_text="review")).to_be_visible()
    expect(page.locator(".problems li", has_text="docs/torn.pdf")).to_contain_text("truncated")
    page.get_by_role("button", name="Pause").click()
    expect(status).to_have_text("paused")
    page.get_by_role("button", name="Resume").click()
    expect(status).to_have_text("running")
    (tmp_path / "open").touch()
    expect(status).to_have_text("degraded")
    expect(page.locator(".timeline li", has_text="parse")).to_contain_text("2 computed, 1 failed")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".tile").first).to_have_text("2facts")


def test_a_build_is_stopped_from_the_page(page, serve, start_build, workspace):
    start_build()
    page.goto(serve(workspace, "--edit").link.replace("#/", "#/runs"))
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".lead .tag")).to_have_text("stopped")
