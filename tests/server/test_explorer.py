import re
import shutil
from itertools import combinations
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from factloom import KnowledgeBase, KnowledgeError
from factloom.knowledge.export import page as exported

EX = "http://example.org/"


def visit(page, server, view, **parameters):
    page.goto(f"{server.url}/#/{view}?{urlencode(parameters)}")
    page.locator(f'[data-view="{view}"] main:not([aria-busy]) h1').wait_for()


def tab_to(page, target):
    target.wait_for()
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("the keyboard does not reach it")


def test_a_search_leads_to_an_entity_a_fact_and_its_quote_on_the_page(page, server):
    page.goto(server.link)
    page.locator("main").get_by_role("combobox").press_sequentially("marie cu")
    page.get_by_role("option", name="Marie Curie").click()
    expect(page.locator("h1")).to_have_text("Marie Curie")
    page.locator("section.relation", has_text="place of birth").get_by_role("link", name="curie.pdf").click()
    expect(page.locator("mark")).to_have_text("Marie Curie was born in Warsaw.")
    expect(page.get_by_alt_text("Page 2 of docs/curie.pdf")).to_be_visible()
    expect(page.locator(".highlight")).to_be_in_viewport()
    page.reload()
    expect(page.locator("mark")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("h1")).to_have_text("Marie Curie")


def test_the_keyboard_alone_goes_from_a_search_to_a_proof_and_its_quote(page, server):
    visit(page, server, "conflicts")
    page.keyboard.type("/old mil")
    page.get_by_role("option").first.wait_for()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_role("link", name="inferred"))
    page.keyboard.press("Enter")
    expect(page.locator(".proof .sentence")).to_contain_text(
        ["Old Mill lies within Oslo", "Oslo lies within Norway"]
    )
    tab_to(page, page.locator(".proof a.cite").last)
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_contain_text("norway")


def test_the_graph_around_a_hub_stays_readable_and_grows_and_drags(page, server):
    visit(page, server, "entity", iri=EX + "works")
    boxes = page.locator(".box")
    expect(boxes).to_have_count(8)
    page.get_by_role("button", name="madeBy: 300 facts").press("Enter")
    expect(boxes).to_have_count(13)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    for a, b in combinations([box.bounding_box() for box in boxes.all()], 2):
        axes = ("x", "width"), ("y", "height")
        assert any(a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in axes)
    loom = page.get_by_role("button", name="loom000")
    before = loom.bounding_box()
    loom.drag_to(page.locator(".drawing > svg"), target_position={"x": 60, "y": 60}, steps=3)
    assert loom.bounding_box() != before
    page.get_by_role("button", name="Show more (294 left)").click()
    expect(page.locator("section.relation .row")).to_have_count(31)


def test_a_path_is_found_between_two_typed_names(page, server):
    visit(page, server, "path")
    for label, name in {"From": "Old Mill", "To": "Norway"}.items():
        box = page.get_by_role("combobox", name=label, exact=True)
        expect(box).to_be_focused()
        box.fill(name)
        box.press("Enter")
    expect(page.locator(".proof .sentence")).to_have_text(
        ["Old Mill lies within Oslo", "Oslo lies within Norway"]
    )


def test_conflicts_stand_side_by_side_and_changes_are_listed(page, server):
    visit(page, server, "conflicts")
    left, right = (side.bounding_box() for side in page.locator(".side").all())
    assert left["y"] == right["y"]
    expect(page.locator(".side", has_text="guide.ttl").locator("h3")).to_contain_text("1853")
    page.get_by_role("link", name="Changes").click()
    expect(page.locator(".row", has_text="removed")).to_contain_text("ferry callsAt Oslo")


def test_every_example_query_has_results_and_a_wrong_one_is_explained(page, server):
    visit(page, server, "query")
    examples = page.locator("main > .controls button").all()
    assert examples
    for example in examples:
        example.click()
        expect(page.locator("tbody tr").first).to_be_visible()
    page.get_by_label("SPARQL query").fill("SELECT {")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_be_visible()


def test_markup_stays_text_and_every_view_fits_a_phone(page, server, api, markup):
    page.set_viewport_size({"width": 360, "height": 700})
    id = api("entity", iri=EX + "odd")["relations"][-1]["ties"][0]["id"]
    with_markup = {
        "search": {"q": f"odd {markup}"},
        "entity": {"iri": EX + "odd"},
        "fact": {"id": id},
        "source": {"key": "docs/<i>odd.ttl"},
        "changes": {"base": 0, "target": markup},
    }
    others = {view: {} for view in ("overview", "sources", "conflicts", "query", "path", "runs")}
    for view, parameters in (with_markup | others).items():
        visit(page, server, view, **parameters)
        assert view in (*others, "changes") or markup in page.locator("main").inner_text()
        assert page.locator("main img, main script, main i:not(:empty)").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view


def test_with_edit_facts_are_preferred_and_rejected_and_entities_merged_and_split(
    page, home, serve, tmp_path
):
    shutil.copytree(home, tmp_path / "copy")
    running = serve(tmp_path / "copy/kb", "--edit")
    page.goto(f"{running.url}/#/conflicts")
    page.get_by_label("Token").fill(running.link.partition("token=")[2])
    page.keyboard.press("Enter")
    page.locator(".side:not(.preferred)").first.wait_for()
    assert "token" not in page.url
    other = page.locator(".side:not(.preferred) h3").first.inner_text()
    page.locator(".side", has_text=other).get_by_role("button", name="Prefer").click()
    expect(page.locator(".side.preferred h3")).to_contain_text(other)
    page.locator(".side", has_text=other).get_by_role("button", name="Reject").click()
    expect(page.get_by_text("No conflicts were found.")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".side")).to_have_count(2)

    visit(page, running, "entity", iri=EX + "oslo")
    page.get_by_role("combobox", name="Merge with").fill("christ")
    page.get_by_role("option", name="Christiania").click()
    page.get_by_role("button", name="Merge", exact=True).click()
    akershus = page.locator(".row").get_by_role("link", name="akershus")
    expect(akershus.first).to_be_visible()
    page.get_by_role("button", name=re.compile("Split off")).click()
    expect(page.locator(".notice")).to_contain_text("Split.")
    expect(akershus).to_have_count(0)


def test_an_exported_file_shows_the_graph_its_quotes_and_proofs_alone(page, home, markup, tmp_path):
    with KnowledgeBase(home / "kb") as kb:
        kb.export(tmp_path / "graph.html")
    assert "The winter was long" not in (tmp_path / "graph.html").read_text("utf-8")
    page.goto((tmp_path / "graph.html").as_uri())
    expect(page.get_by_role("button", name="works")).to_be_visible()
    for typed, link, shown in [
        ("marie cu", "curie.pdf", "Marie Curie was born in Warsaw."),
        ("old mil", "inferred", "Oslo lies within Norway"),
        ("odd", "<i>odd.ttl", markup),
    ]:
        page.keyboard.type(f"/{typed}")
        page.get_by_role("option").first.click()
        page.locator('[data-view="entity"] .relation').get_by_role("link", name=link).first.click()
        expect(page.locator('[data-view="fact"] .card')).to_contain_text(shown)


def test_an_exported_chain_leaves_out_long_proofs_and_says_so(page, folder, build, tmp_path, monkeypatch):
    monkeypatch.setattr(exported, "_WORK_ON_LONG_PROOFS", 0)
    links = "".join(f":n{n:02} :in :n{n + 1:02} ." for n in range(16))
    folder.write("a.ttl", f":in a <http://www.w3.org/2002/07/owl#TransitiveProperty> . {links}")
    kb = build()
    kb.export(tmp_path / "graph.html")
    first, *_, last = kb.facts(inferred=True)
    for fact, shown in ((first, "By the rule"), (last, f"factloom why {last.id}")):
        page.goto(f"{(tmp_path / 'graph.html').as_uri()}#/fact?id={fact.id}")
        expect(page.locator("main")).to_contain_text(shown)


def test_a_graph_too_large_for_one_page_is_refused(home, tmp_path, monkeypatch):
    monkeypatch.setattr(exported, "MOST_FACTS", 100)
    with KnowledgeBase(home / "kb") as kb, pytest.raises(KnowledgeError, match="factloom serve"):
        kb.export(tmp_path / "graph.html")
    assert not list(tmp_path.iterdir())
