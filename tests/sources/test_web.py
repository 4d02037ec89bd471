import gzip
import itertools
import json
import signal
import subprocess
import sys
import time
from itertools import pairwise

import pytest
import samples

import factloom
from factloom.sources import SourceSpec

FAST = {"rate": 1000, "retries": 0}


def triple(name):
    return f"<urn:a> <urn:has> <urn:{name}> ."


def cited(kb):
    return sorted(evidence.source for fact in kb.facts() for evidence in fact.evidence)


def test_a_download_is_read_as_its_server_describes_it(site, ingest):
    pdf = site.put("/get.php?id=1", samples.pdf(["From a PDF."]), Content_Type="application/pdf")
    legacy = site.put("/page", "Кюри.".encode("koi8-r"), Content_Type="text/plain; charset=koi8-r")
    named = site.put("/file", "Some *stress*.", Content_Disposition='attachment; filename="a.md"')
    packed = site.put("/packed.txt", gzip.compress(b"Packed."), Content_Encoding="gzip")
    archive = site.put("/a.zip", samples.zipped({"a.txt": "Zipped."}))
    moved = site.put("/old", status=301, Location="/page")
    assert ingest(pdf, legacy + "#part", named, packed, archive, moved).texts == {
        pdf: "From a PDF.",
        legacy: "Кюри.",
        named: "Some stress.",
        packed: "Packed.",
        f"{archive}/a.txt": "Zipped.",
        moved: "Кюри.",
    }


@pytest.mark.parametrize(
    ("header", "values"),
    [("ETag", ['"1"', '"2"']), ("Last_Modified", [f"Mon, 0{day} Jan 2024 00:00:00 GMT" for day in (1, 8)])],
)
def test_an_unchanged_page_is_not_sent_again(site, ingest, header, values):
    url = site.put("/a.txt", "Old.", **{header: values[0]})
    ingest(url)
    again = ingest(url)
    assert (again.texts, again.result.stages["parse"].computed) == ({url: "Old."}, 0)
    site.put("/a.txt", "New.", **{header: values[1]})
    assert ingest(url).texts == {url: "New."}
    assert [visit.status for visit in site.visits] == [200, 304, 200]


def test_sitemaps_feeds_and_lists_lead_to_their_pages(site, ingest, folder):
    pages = [site.put(f"/{number}.txt", f"Page {number}.") for number in range(7)]
    site.sitemap("/part.xml", *pages[:2])
    site.put("/part.xml.gz", gzip.compress(site.pages["/part.xml"][0].body))
    index = f"<sitemapindex><sitemap><loc>{site.url}/part.xml.gz</loc></sitemap></sitemapindex>"
    rss = (
        f"<rss><channel><link>{site.url}/</link><item><link>\n{pages[2]}</link></item><item><guid>{pages[3]}"
    )
    atom = "<feed xmlns='http://www.w3.org/2005/Atom'><entry><link rel='edit' href='x'/><link href='4.txt'/>"
    listed = folder.write("list.txt", f"\ufeff# Reading\r\n{pages[5]}\r\n\r\n{pages[0]}\r\n")
    found = ingest(
        site.put("/sitemap.xml", index),
        site.put("/rss", rss + "</guid></item></channel></rss>"),
        site.put("/atom", atom + "</entry></feed>"),
        SourceSpec(urls=str(listed)),
        site.put("/more", pages[6], Content_Type="text/uri-list"),
    )
    assert (found.texts, found.errors) == ({page: f"Page {n}." for n, page in enumerate(pages)}, {})
    assert len(site.visits) == 13  # with robots.txt


def test_patterns_choose_among_a_sitemaps_pages(site, ingest):
    pages = [site.put(path, "Text.") for path in ("/docs/a", "/docs/old/b", "/shop/c")]
    assert list(ingest(site.sitemap("/s", *pages), include=("docs",), exclude=("old",)).texts) == pages[:1]
    assert [visit.path for visit in site.visits] == ["/s", "/robots.txt", "/docs/a"]


def test_a_site_that_is_down_keeps_its_facts(site, build, ingest):
    page = site.put("/a.nt", triple("x"))
    sitemap = site.sitemap("/sitemap.xml", page)
    build(sitemap, web=FAST)
    site.stop()
    assert cited(build(sitemap)) == [page]
    assert build.result.status == "degraded"
    assert {error.item for error in build.result.errors} == {sitemap, page}
    assert all(error.error.startswith("It cannot be reached") for error in build.result.errors)


@pytest.mark.parametrize(("status", "kept"), [(404, False), (410, False), (403, True), (503, True)])
def test_only_a_page_that_is_gone_is_retracted(site, build, status, kept):
    urls = [site.put(f"/{name}.nt", triple(name)) for name in "xy"]
    build(*urls, web=FAST)
    site.put("/y.nt", status=status)
    assert cited(build(*urls)) == urls[: 1 + kept]
    assert [(error.item, str(status) in error.error) for error in build.result.errors] == [(urls[1], True)]


def test_a_page_that_leaves_a_sitemap_is_retracted_but_a_cut_sitemap_retracts_nothing(site, build):
    pages = [site.put(f"/{name}.nt", triple(name)) for name in "xy"]
    sitemap = site.sitemap("/s.xml", *pages)
    build(sitemap, web=FAST)
    for broken in (site.pages["/s.xml"][0].body[:-40], "<html>Back soon.</html>"):
        site.put("/s.xml", broken)
        assert (cited(build(sitemap)), build.result.status) == (pages, "degraded")
    site.sitemap("/s.xml", pages[1])
    assert (cited(build(sitemap)), build.result.status) == (pages[1:], "completed")


def test_links_that_differ_only_in_a_token_are_each_read(site, folder, ingest, holding):
    urls = [site.put(f"/get.txt?token=secret{number}", f"Page {number}.") for number in range(4)]
    listed = SourceSpec(urls=str(folder.write("urls", "\n".join(urls[:2] * 2))))
    for source, texts in (
        (listed, ["Page 0.", "Page 1."]),
        (site.sitemap("/s.xml", *urls[2:]), ["Page 2.", "Page 3."]),
    ):
        assert sorted(ingest(source).texts.values()) == texts
    assert holding("secret") == []
    assert "Several sources" in ingest(*urls).errors[f"{site.url}/get.txt?token=***"]


def test_a_file_of_urls_cannot_send_the_environment(site, folder, ingest, monkeypatch):
    monkeypatch.setenv("PRIVATE", "secret")
    good, prying = site.put("/a.txt", "Text."), site.url + "/?q=${PRIVATE}"
    found = ingest(SourceSpec(urls=str(folder.write("urls", f"{good}\n{prying}"))))
    assert (list(found.texts), list(found.errors)) == ([good], [prying])
    assert [visit.path for visit in site.visits] == ["/a.txt"]


def test_a_build_of_one_dead_url_fails_and_names_it(site, cli):
    done = cli("build", f"{site.url}/gone", "--json")
    record = json.loads(done.stdout)
    assert (done.returncode, record["status"], record["success_rate"]) == (1, "failed", 0)
    assert [(error["item"], "404" in error["error"]) for error in record["errors"]] == [
        (f"{site.url}/gone", True)
    ]


def test_a_mistyped_url_is_not_remembered(site, build):
    good = site.put("/a.nt", triple("x"))
    build(good, site.url + "/typo", web=FAST)
    assert build.result.status == "degraded"
    build(good)
    assert build.result.status == "completed"


def test_a_forgotten_sitemap_takes_its_pages_with_it(site, build, workspace, holding):
    sitemap = site.sitemap("/s.xml", site.put("/a.nt", triple("zyzzyva")))
    build(sitemap, web=FAST).close()
    assert factloom.forget(sitemap, workspace) == [site.url + "/a.nt"]
    assert holding("zyzzyva") == []


def test_a_dead_link_of_a_sitemap_can_be_forgotten(site, build, workspace):
    sitemap = site.sitemap("/s.xml", site.put("/a.nt", triple("x")), site.url + "/dead")
    build(sitemap, web=FAST).close()
    factloom.forget(site.url + "/dead", workspace)
    assert (len(build(sitemap).facts()), build.result.status) == (1, "completed")


def test_a_busy_server_is_asked_again_no_sooner_than_it_says(site, ingest):
    url = site.put("/a.txt", status=429, Retry_After="1")
    site.put("/a.txt", status=503, then=True)
    site.put("/a.txt", "At last.", then=True)
    assert ingest(url, web={"retries": 2}).texts == {url: "At last."}
    assert site.visits[1].time - site.visits[0].time >= 1


def test_a_server_that_asks_for_a_long_pause_is_left_alone(site, ingest):
    busy = site.put("/a.txt", status=429, Retry_After="86400")
    assert "pause of 86,400 s" in ingest(busy, web={"retries": 3}).errors[busy]
    assert len(site.visits) == 1


def test_requests_to_one_host_keep_to_the_rate(site, ingest):
    urls = [site.put(f"/{number}.txt", "Text.") for number in range(6)]
    started = time.monotonic()
    assert len(ingest(*urls, web={"rate": 10}).texts) == 6
    assert all(visit.time - started >= turn / 10 for turn, visit in enumerate(site.visits))


def test_each_limit_refuses_one_url(site, ingest):
    def drip():
        while True:
            time.sleep(0.05)
            yield b"x"

    causes = {
        site.put("/loop", status=302, Location="/loop"): "redirects more than 3",
        site.put("/declared", "x", Content_Length=str(1 << 40)): "max_bytes",
        site.put("/endless", itertools.repeat(b"x" * 65536)): "max_bytes",
        site.put("/bomb", gzip.compress(b"x" * (8 << 20)), Content_Encoding="gzip"): "max_bytes",
        site.put("/twice", gzip.compress(gzip.compress(b"x")), Content_Encoding="gzip, gzip"): "compressed",
        site.put("/short", "Cut", Content_Length="100"): "cannot be reached",
        site.put("/drip", drip()): "web.timeout",
        site.sitemap("/many", *(site.put(f"/{n}", "Text.") for n in range(6))): "web.max_links",
    }
    chain = [f"{site.url}/nest{number}" for number in range(5)]
    for outer, inner in pairwise(chain):
        site.sitemap(outer.removeprefix(site.url), inner)
    found = ingest(
        *causes, chain[0], max_bytes=1 << 20, web={"max_redirects": 3, "max_links": 5, "timeout": 2}
    )
    for url, cause in (causes | {chain[3]: "nested"}).items():
        assert cause in found.errors[url]
    assert len(found.texts) == 5


def test_credentials_from_the_environment_reach_their_own_host_alone(new_site, build, holding, monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", "zyzzyva")
    site, other = new_site(), new_site()
    away = site.put("/away.nt", status=302, Location=other.put("/b.nt", triple("y")))
    links = site.put("/a.nt", triple("x")), away, other.url + "/${SITE_TOKEN}"
    site.sitemap("/s.xml?key=zyzzyva", *links)
    source = SourceSpec(url=site.url + "/s.xml?key=${SITE_TOKEN}", headers={"X-Key": "${SITE_TOKEN}"})
    assert len(build(source, web=FAST).facts()) == 2
    assert [visit.headers["X-Key"] for visit in site.visits] == ["zyzzyva"] * 4
    assert [
        visit.path + str(visit.headers) for visit in other.visits if "zyzzyva" in f"{visit}{visit.headers}"
    ] == []
    assert holding("zyzzyva") == []


def test_a_password_that_is_written_out_serves_one_command_and_is_stored_nowhere(site, cli, holding):
    site.put("/a.nt?token=quagga", triple("x"))
    url = site.url.replace("//", "//me:zyzzyva@") + "/a.nt?token=quagga"
    first, second = cli("build", url), cli("build")
    assert site.visits[0].headers["Authorization"] == "Basic bWU6enl6enl2YQ=="
    assert (first.returncode, second.returncode) == (0, 3)
    assert "${A_VARIABLE}" in second.stdout + second.stderr
    assert holding("zyzzyva") == holding("quagga") == []
    assert "zyzzyva" not in first.stdout + first.stderr


def test_a_dry_run_counts_what_changed_and_leaves_the_work_to_the_build(site, cli, holding):
    url = site.put("/a.nt", triple("x"), ETag='"1"')
    cli("build", url)
    site.put("/a.nt", triple("zyzzyva"), ETag='"2"')
    plan = json.loads(cli("build", "--dry-run", "--json").stdout)
    assert plan["stages"]["parse"]["compute"] == 1
    site.put("/a.nt", triple("x"), ETag='"1"')
    assert (cli("build").returncode, site.visits[-1].status) == (0, 304)
    assert holding("zyzzyva") == []


def test_an_interrupted_crawl_ends_and_is_carried_on(site, cli, workspace):
    pages = [site.put(f"/{number}.nt", triple(number), ETag='"1"') for number in range(400)]
    command = [sys.executable, "-m", "factloom", "build", site.sitemap("/s.xml", *pages), "-w", workspace]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        while len(site.visits) < 5 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    assert (process.returncode, len(site.visits) < 200) == (130, True)
    done = site.visits[2].path
    site.sitemap("/s.xml", site.url + done)
    assert cli("build", site.url + "/s.xml").returncode == 0
    assert (site.visits[-1].path, site.visits[-1].status) == (done, 304)
