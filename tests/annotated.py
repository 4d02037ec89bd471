"""An extractor for tests, which reads what is marked up, so that they do not depend on a model.

`[Curie|Person|Marie Curie]` is a mention: its text, its type and, if it differs, its name. Two mentions with
only `P19` or `P19:0.7` between them make a claim of that relation, with that confidence.
"""

import re
from itertools import pairwise

from factloom.records import Claim, Extraction, Mention, Name, Predicate

XSD = "http://www.w3.org/2001/XMLSchema#"
WDT = "http://www.wikidata.org/prop/direct/"


def findings(text):
    marks = [(mark, _name(*mark.groups())) for mark in re.finditer(r"\[([^]|]+)\|(\w*)(?:\|([^]]+))?]", text)]
    yield from (Mention(name, *mark.span(1)) for mark, name in marks)
    for (first, subject), (second, object_) in pairwise(marks):
        if relation := re.fullmatch(r" (P\d+)(?::([\d.]+))? ", text[first.end() : second.start()]):
            predicate = Predicate(WDT + relation[1], relation[1])
            yield Claim(subject, predicate, object_, first.start(), second.end(), float(relation[2] or 1))


def _name(text, type_, label):
    if type_ == "Date":
        return Name(text, type_, datatype=XSD + ("gYear" if len(text) == 4 else "date"))
    return Name(label or text, type_ or None)


def pipeline(**options):
    """The default pipeline, with this extractor for prose."""
    from factloom import preset, stage
    from factloom.build import extraction as stages

    @stage(name="extract", each=True)
    def extraction(document) -> Extraction:
        return Extraction.of(stages.findings(document, lambda prose: findings(prose.text), ()))

    made = preset(**options)
    made.replace_stage(extraction)
    return made
