import queue
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import factloom


def hear_ctrl_c():
    """A shell starts its background jobs with the signal ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def watching(tmp_path, *arguments):
    """Run `build --watch`, and yield a function that waits until a build has left these objects."""
    command = [sys.executable, "-m", "factloom", "build", "--watch", "-w", "kb", *arguments]
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=hear_ctrl_c,
    )
    lines = queue.Queue()
    threading.Thread(target=lambda: [lines.put(line) for line in process.stderr], daemon=True).start()

    def until(*objects):
        while True:
            print(line := lines.get(timeout=120), end="")
            if "Watching" in line:
                with factloom.KnowledgeBase(tmp_path / "kb") as kb:
                    if sorted(fact.object.label for fact in kb.facts()) == list(objects):
                        return

    try:
        yield until
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    finally:
        process.kill()


def test_the_graph_follows_edits_additions_deletions_and_the_configuration(folder, tmp_path):
    folder.write("a.ttl", ":acme :in :oslo .")
    (tmp_path / "more").mkdir()
    config = tmp_path / "factloom.yaml"
    config.write_text("{sources: [docs], exclude: [c.ttl]}")
    with watching(tmp_path) as until:
        until("oslo")
        folder.write("a.ttl", ":acme :in :rome .")
        folder.write("new/b.ttl", ":acme :in :bern .")
        until("bern", "rome")
        config.write_text("sorces: [docs, more]")
        until("bern", "rome")
        folder.remove("a.ttl")
        config.write_text("sources: [docs, more]")
        until("bern")
        folder.write("../more/c.ttl", ":acme :in :kyiv .")
        until("bern", "kyiv")


def test_a_site_is_asked_again_at_the_interval(site, tmp_path):
    url = site.put("/a.nt", "<urn:a> <urn:in> <http://example.org/oslo> .")
    (tmp_path / "factloom.yaml").write_text("web: {watch_interval: 0.1}")
    with watching(tmp_path, url) as until:
        until("oslo")
        site.put("/a.nt", "<urn:a> <urn:in> <http://example.org/rome> .")
        until("rome")


def test_a_first_configuration_and_an_edit_of_its_script_each_bring_a_build(folder, tmp_path):
    folder.write("a.ttl", ":acme :in :oslo .")
    folder.write("b.ttl", ":acme :in :rome .")
    script = folder.write("../mine.py", "")
    with watching(tmp_path, "docs") as until:
        until("oslo", "rome")
        (tmp_path / "factloom.yaml").write_text("{steps: [mine.py], exclude: [b.ttl]}")
        until("oslo")
        script.write_text("open('loaded', 'w').close()")
        until("oslo")
        assert (tmp_path / "loaded").exists()
