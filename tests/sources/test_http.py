"""The rules of HTTP (RFC 9110 and 9111) and of robots.txt (RFC 9309)."""

import gzip
import time
import zlib

import pytest

from factloom.engine.retry import retry_after
from factloom.sources import SourceSpec, addresses

MONDAY = "Mon, 01 Jan 2024 00:00:00 GMT"


def test_a_weak_tag_is_sent_back_as_it_came_and_only_to_the_url_that_gave_it(site, ingest):
    url = site.put("/a", status=307, Location=site.put("/b.txt", "Text.", ETag='W/"1"'))
    assert ingest(url).texts == ingest(url).texts == {url: "Text."}
    assert [(visit.headers["If-None-Match"], visit.status) for visit in site.visits[2:]] == [
        (None, 307),
        ('W/"1"', 304),
    ]
    assert site.visits[-1].headers["Cache-Control"] == "max-age=0"


def test_a_date_that_is_not_past_is_no_sign_that_a_page_is_unchanged(site, ingest):
    future = "Fri, 01 Jan 2100 00:00:00 GMT"
    ingest(site.put("/a.txt", "Old.", Last_Modified=future))
    assert list(ingest(site.put("/a.txt", "New.", Last_Modified=future)).texts.values()) == ["New."]


def test_a_page_is_fetched_again_for_other_headers_but_not_for_another_token(site, ingest):
    url = site.put("/a.txt", "Text.", Last_Modified=MONDAY)
    for language, token in ("en", "1"), ("de", "1"), ("de", "2"):
        ingest(SourceSpec(url=url, headers={"Accept-Language": language, "Authorization": token}))
    assert [visit.status for visit in site.visits] == [200, 200, 304]


def test_a_304_that_was_not_asked_for_is_no_empty_page(site, ingest):
    url = site.put("/a.txt", status=304)
    assert "304" in ingest(url).errors[url]


def test_every_member_of_a_compressed_body_is_read(site, ingest):
    text = "One. " * 30_000 + "Two."
    members = gzip.compress(text[:-4].encode()) + gzip.compress(b"Two.")
    whole = [
        site.put("/members.txt", members, Content_Encoding="gzip"),
        site.put("/padded.txt", members + b"\n", Content_Encoding="GZIP"),
        site.put("/zlib.txt", zlib.compress(text.encode()), Content_Encoding="deflate"),
    ]
    cut = site.put("/cut.txt", members[:-3], Content_Encoding="gzip")
    empty = site.put("/empty.txt", status=204, Content_Encoding="gzip")
    found = ingest(*whole, cut, empty)
    assert found.texts == dict.fromkeys(whole, text)
    assert (list(found.errors), list(found.skipped)) == ([cut], [empty])


def test_a_media_type_s_suffix_tells_its_syntax(site, ingest):
    url = site.put("/people", '[{"name": "Ada"}]', Content_Type="application/vnd.api+json")
    assert ingest(url).texts == {url: "name\nAda"}


def test_a_cookie_follows_the_redirect_of_a_public_site(site, ingest, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: True)
    ingest(site.put("/a", status=302, Location=site.put("/b.txt", "Text."), Set_Cookie="seen=1"))
    assert site.visits[1].headers["Cookie"] == "seen=1"


def test_a_redirect_is_followed_no_sooner_than_it_says(site, ingest):
    ingest(site.put("/a", status=303, Location=site.put("/b.txt", "Text."), Retry_After="1"))
    assert site.visits[1].time - site.visits[0].time >= 1


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a time zone that can be set")
@pytest.mark.parametrize("form", ["%a, %d %b %Y %T GMT", "%A, %d-%b-%y %T GMT", "%a %b %e %T %Y"])
def test_every_form_of_a_date_to_retry_after_is_in_gmt(monkeypatch, form):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        seconds = retry_after(time.strftime(form, time.gmtime(time.time() + 3600)))
    time.tzset()
    assert 3000 < seconds <= 3600


@pytest.mark.parametrize(("name", "value"), [("SSL_CERT_FILE", "missing.pem"), ("https_proxy", "odd://a")])
def test_a_wrong_setting_in_the_environment_costs_only_the_urls(
    site, folder, ingest, monkeypatch, name, value
):
    folder.write("a.txt", "Local.")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv(name, value)
    found = ingest(folder.path, url := site.put("/a.txt", "Remote."))
    assert list(found.texts.values()) == ["Local."]
    assert "SSL_CERT_FILE and the proxy variables" in found.errors[url]


def test_links_keep_to_robots_txt_and_what_the_user_names_does_not(site, ingest):
    rules = "User-agent: *\nDisallow: /\n\n"
    rules += "User-agent: FactLoom\nDisallow: /shop\nAllow: /shop/open\nDisallow: /*.md$"
    site.put("/robots.txt", status=301, Location=site.put("/rules", "\ufeff" + rules))
    allowed = [site.put(path, "Text.") for path in ("/a", "/shop/open/b", "/c.md.txt")]
    forbidden = [site.put(path, "Text.") for path in ("/shop/d", "/e/f.md")]
    forbidden.append(site.put("/moved", status=302, Location=forbidden[0]))
    sitemap, named = site.sitemap("/shop.xml", *allowed, *forbidden), site.put("/shop/g", "Text.")
    found = ingest(sitemap, named)
    assert (set(found.texts), set(found.errors)) == ({*allowed, named}, set(forbidden))
    assert "robots.txt forbids it" in found.errors[forbidden[0]]
    paths = [visit.path for visit in site.visits]
    assert (paths.count("/robots.txt"), paths.count("/shop/d")) == (1, 0)
    assert set(ingest(sitemap, web={"robots": False}).texts) == {*allowed, *forbidden}


@pytest.mark.parametrize(("status", "text"), [(403, "New."), (429, "Old."), (503, "Old.")])
def test_a_site_whose_robots_txt_fails_is_left_alone_and_keeps_its_pages(site, ingest, status, text):
    sitemap = site.sitemap("/s.xml", page := site.put("/a.txt", "Old."))
    ingest(sitemap)
    site.put("/a.txt", "New.")
    site.put("/robots.txt", status=status)
    assert ingest(sitemap).texts == {page: text}
