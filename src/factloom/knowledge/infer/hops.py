"""Rewrite rules to go along a transitive relation a hop at a time, so that they cost by what they conclude.

`x p y, y p z -> x p z` meets each conclusion of a chain once for every point at which it can be split. It
loses nothing if its first premise is a *hop*: a triple that is no *shortcut*, which is to say that something
other than transitivity gave it. The hop of `x p y` is kept as the helper triple `x ~p y`.

A rejected fact, or one that a source states less surely than it follows, would cut such a walk short. Its two
ends are *obstacles*, and all the shortcuts of whatever has a hop to an obstacle count as hops, to get past.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from factloom.knowledge.draft import Draft
from factloom.knowledge.infer.conditions import BY_HOPS, NO_SHORTCUT
from factloom.knowledge.infer.rules import Condition, Helper, Pattern, Rule, helper
from factloom.knowledge.ontology.default import CHAINED_FROM

OBSTACLE, _DETOURS = helper("obstacle"), helper("detours")


def by_hops(rules: Iterable[Rule]) -> Iterator[Rule]:
    """Yield rules that conclude just what these do."""
    for rule in rules:
        marked = next((test.arguments for test in rule.conditions if test.test == BY_HOPS), None)
        if rule.is_transitive:
            yield from _making_hops(rule)
            yield _hopping(rule, rule.body[-2])._replace(makes_shortcuts=True)
        else:
            yield _hopping(rule, next(p for p in rule.body if (p[0], p[2]) == marked)) if marked else rule


def _hop(pattern: Pattern) -> Pattern:
    subject, predicate, object_ = pattern
    assert not isinstance(predicate, Helper)
    return subject, Helper(predicate), object_


def _hopping(rule: Rule, premise: Pattern) -> Rule:
    return rule._replace(
        body=tuple(_hop(pattern) if pattern == premise else pattern for pattern in rule.body)
    )


def _making_hops(transitive: Rule) -> Iterator[Rule]:
    *schema, triple, _ = transitive.body
    (x, p, y), hop, name = triple, _hop(triple), transitive.name
    yield Rule(name, (*schema, triple), (Condition(NO_SHORTCUT, triple),), hop)
    yield Rule(name, (*schema, hop, (y, OBSTACLE, y)), (), (x, _DETOURS, p))
    yield Rule(name, (*schema, (x, _DETOURS, p), triple), (), hop)


def still_to_come(draft: Draft) -> int:
    """Return a low estimate of the shortcuts that the relations which are growing now have yet to gain."""
    growing = draft.db.execute("SELECT DISTINCT p FROM delta WHERE shortcut").fetchall()
    hops = f"SELECT s, o FROM belief WHERE p = -? AND confidence >= {CHAINED_FROM}"
    believed = "SELECT count(*) FROM belief WHERE p = ?"
    return sum(max(_total_depth(draft.db.execute(hops, p)) - draft.value(believed, *p), 0) for p in growing)


def _total_depth(hops: Iterable[tuple[int, int]]) -> int:
    """Add up the lengths of one path from each thing, for it reaches all that lies on that path."""
    sources: defaultdict[int, list[int]] = defaultdict(list)
    for start, end in hops:
        sources[end].append(start)
    starts = {start for some in sources.values() for start in some}
    depths: dict[int, int] = {}
    for root in sorted(sources, key=starts.__contains__):  # dead ends first, then what lies on cycles
        reached = [] if root in depths else [root]
        depths.setdefault(root, 0)
        for end in reached:  # grows as it goes
            new = [start for start in sources.get(end, ()) if start not in depths]
            depths |= dict.fromkeys(new, depths[end] + 1)
            reached += new
    return sum(depths.values())
