from factloom.knowledge import facts
from factloom.knowledge.corrections import Corrections


def test_long_lists_come_in_the_same_order_as_short_ones(graph, monkeypatch):
    people = {
        str(n): f"[Ann {n * 7 % 30}|Person] P{n % 3} [Oslo|Location] P17 [Norway|Location]" for n in range(30)
    }
    graph.update(people).close()
    kb = graph.update(dict(list(people.items())[10:]), Corrections(same=(("Ann 1", "Ann 2"),)))

    def lists(many):
        monkeypatch.setattr(facts, "many", lambda snapshot: many)
        return (
            kb.facts("Oslo"),
            kb.facts("P1"),
            kb.diff(0, 2),
            kb.diff(1, 2),
            list(kb.iter_diff(2, 1, offset=3)),
        )

    assert all(lists(0))
    assert lists(0) == lists(10**9)
    assert kb.facts() == [change.fact for change in kb.diff(0, 2)]


def test_a_name_lists_a_fact_once_though_its_resources_are_the_same(folder, build):
    folder.write("a.ttl", ":ann owl:sameAs :anna ; :knows :bob . :anna :age 30 . :bob owl:sameAs :rob .")
    kb = build()
    assert sorted(fact.predicate.label for fact in kb.facts("ann")) == ["age", "knows", "sameAs"]
    assert not any(fact.inferred for fact in kb.facts("ann"))
    by_iri = {(f.subject.iri[-4:], f.predicate.label) for f in kb.facts("http://example.org/anna")}
    assert {("anna", "knows"), ("/ann", "age")} <= by_iri


def test_a_first_page_does_not_hold_the_reader_to_its_version(graph):
    people = {str(n): f"[Ann {n}|Person] P19 [Oslo|Location]" for n in range(150)}
    kb = graph.update(people)
    assert kb.facts("Oslo", limit=1) == kb.facts(limit=1)
    graph.update({}).close()
    assert kb.facts("Oslo") == []
