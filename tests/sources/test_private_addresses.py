"""Every server here is the test's own, on loopback. One of the loopback addresses plays the public host."""

import pytest

from factloom.sources import addresses

PUBLIC = "127.0.0.2"


@pytest.fixture
def public(new_site, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: address == PUBLIC)
    return new_site(PUBLIC)


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1%eth0"  # noqa: SIM905
    " fd00::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::".split(),
)
def test_an_address_is_private_however_it_is_wrapped(address):
    assert not addresses.is_public(address)


def test_an_ordinary_address_is_public():
    assert all(map(addresses.is_public, ["93.184.216.34", "2606:2800:220:1::", "64:ff9b::93.184.216.34"]))


def test_a_public_host_leads_to_no_private_one(public, site, ingest):
    inside, port = site.put("/inside.txt", "Inside."), site.server_port
    spellings = [f"http://{host}:{port}/inside.txt" for host in ("localhost", "2130706433", "127.1")]
    redirect = public.put("/away", status=302, Location=inside)
    own = public.put("/own.txt", "Own.")
    found = ingest(public.sitemap("/s.xml", inside, *spellings, own), redirect)
    assert found.texts == {own: "Own."}
    assert all("private address" in found.errors[url] for url in (inside, redirect, *spellings))
    assert site.connections == 0


def test_a_name_that_resolves_otherwise_at_the_last_moment_is_sent_nothing(public, site, ingest, monkeypatch):
    monkeypatch.setattr(addresses, "resolve", lambda host: [PUBLIC])
    inside = site.put("/inside.txt", "Inside.")
    assert "private address" in ingest(public.sitemap("/s.xml", inside)).errors[inside]
    assert site.visits == []


def test_a_public_host_cannot_pass_for_a_private_one(public, site, ingest, monkeypatch):
    monkeypatch.setattr(addresses, "resolve", lambda host: ["127.0.0.1"])
    inside = site.put("/inside.txt", "Inside.")
    assert "private address" in ingest(public.sitemap("/s.xml", inside)).errors[inside]


def test_the_guard_holds_for_the_last_good_copy_of_a_sitemap(public, site, ingest):
    sitemap = public.sitemap("/s.xml", site.put("/inside.txt", "Inside."))
    ingest(sitemap)
    public.stop()
    assert (ingest(sitemap).texts, site.connections) == ({}, 0)


def test_a_private_host_that_the_user_names_may_link_anywhere(public, site, ingest):
    pages = site.put("/a.txt", "Inside."), public.put("/b.txt", "Outside.")
    assert set(ingest(site.sitemap("/s.xml", *pages)).texts) == set(pages)


def test_no_link_leads_to_a_local_file(site, ingest, folder):
    secret = folder.write("secret.txt", "Secret.")
    entity = (
        f"<!DOCTYPE urlset [<!ENTITY e SYSTEM '{secret.as_uri()}'>]><urlset><url><loc>{site.url}/&e;</loc>"
    )
    found = ingest(
        site.sitemap("/s.xml", secret.as_uri(), str(secret), f"sqlite:///{secret}"),
        site.put("/away", status=302, Location=secret.as_uri()),
        site.put("/list", f"{secret}\n{secret.as_uri()}", Content_Type="text/uri-list"),
        site.put("/entity.xml", entity + "</url></urlset>"),
    )
    assert found.texts == {}
    assert "not an http" in found.errors[secret.as_uri()]
    assert not any("Secret" in visit.path for visit in site.visits)
