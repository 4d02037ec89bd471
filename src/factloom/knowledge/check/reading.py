"""The conflicts of a version, with every side and its evidence."""

from __future__ import annotations

from collections.abc import Iterator

from factloom.knowledge import facts
from factloom.knowledge.check.checking import RULE, VALUES
from factloom.knowledge.check.policy import Policy, Rivals
from factloom.knowledge.check.values import clashes, helper_number
from factloom.knowledge.infer import rules
from factloom.knowledge.infer.proofs import Prover
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Triple
from factloom.records import Conflict


def count_conflicts(snapshot: Snapshot) -> int:
    """Return the number of conflicts."""
    return int(snapshot.value("SELECT count(*) FROM conflict"))


def conflicts(snapshot: Snapshot, offset: int = 0, max_evidence: int | None = None) -> Iterator[Conflict]:
    """Yield the conflicts, in the order of their subjects' IRIs, from the `offset`th on."""
    rows = snapshot.db.execute(
        """SELECT s, kind, about, o, message FROM conflict
           CROSS JOIN term ts ON ts.id = s CROSS JOIN term ta ON ta.id = about
           LEFT JOIN term tob ON tob.id = o
           ORDER BY ts.value, kind, ta.value, tob.value, tob.datatype, tob.language, message
           LIMIT -1 OFFSET ?""",
        (offset,),
    )
    prover = Prover(snapshot, max_evidence)
    policy = Policy(prover)
    for subject, kind, about, value, message in rows:
        if kind == VALUES:
            rivals = _rival_values(snapshot, subject, about)
            yield _conflict(policy, subject, about, rivals, "It can have only one value.")
        elif kind == RULE:
            yield _broken_rule(prover, policy, subject, about)
        else:
            query = "SELECT s, p, o FROM fact WHERE s = ?1 AND p = ?2 AND ?3 IN (0, o)"
            sides = snapshot.db.execute(query, (subject, about, value)).fetchall()
            yield _conflict(policy, subject, about, {side: set() for side in sides}, message)


def _rival_values(snapshot: Snapshot, subject: int, predicate: int) -> Rivals:
    rivals: dict[Triple, set[Triple]] = {}
    for pair in clashes(snapshot, subject, predicate):
        one, other = ((subject, predicate, value) for value in pair)
        rivals.setdefault(one, set()).add(other)
        rivals.setdefault(other, set()).add(one)
    return rivals


def _broken_rule(prover: Prover, policy: Policy, subject: int, name: int) -> Conflict:
    """Gather the facts that break a rule. Those about classes and properties are no side of it."""
    snapshot = prover.snapshot
    ways = list(prover.matcher.derivations((subject, helper_number(snapshot, rules.CONFLICT), name)))
    grounds = sorted(
        {ground for way in ways for ground in prover.grounds(way.premises)},
        key=lambda ground: [*map(prover.matcher.joins.term, ground.triple)],
    )
    stated = [ground.triple for ground in grounds if ground.is_fact]
    sides = [triple for triple in stated if subject in (triple[0], triple[2])] or stated
    reason = prover.cite(facts.node(snapshot, name).label, grounds) + "."
    rivals = {side: set(sides) - {side} for side in sides}
    return _conflict(policy, subject, sides[0][1] if sides else name, rivals, reason)


def _conflict(policy: Policy, subject: int, about: int, rivals: Rivals, reason: str) -> Conflict:
    ranked, grounds = policy.rank(rivals)
    preferred = ranked[0].id if grounds else None
    if any(rivals.values()):
        reason += f" Preferred: {grounds}." if grounds else " No side is better supported."
    predicate = facts.as_predicate(facts.node(policy.snapshot, about))
    return Conflict(facts.node(policy.snapshot, subject), predicate, tuple(ranked), preferred, reason)
