-- WHAT FOLLOWS. A negative `p` is a relation that only the rules use, such as "is a cell of this list".

-- The statements of the user's ontologies.
CREATE TABLE axiom_history (
    s INTEGER NOT NULL, p INTEGER NOT NULL, o INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX axiom_by_subject ON axiom_history (s, p, o);

-- The user's rules, and the priority of sources, as JSON.
CREATE TABLE setting_history (key TEXT NOT NULL, value TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER);

-- All that the rules work on, as the last inference left it: facts and axioms, which are `given`, and what
-- follows from them. What rests on axioms alone has a confidence of 2.
CREATE TABLE belief (
    s INTEGER NOT NULL, p INTEGER NOT NULL, o INTEGER NOT NULL, confidence REAL NOT NULL, given INTEGER NOT NULL,
    PRIMARY KEY (s, p, o)
) WITHOUT ROWID;
CREATE INDEX belief_by_predicate ON belief (p, o, s, confidence);
CREATE INDEX belief_by_object ON belief (o, s);

-- The beliefs that are not facts. With the facts, they let any version prove what it inferred.
CREATE TABLE lemma_history (
    s INTEGER NOT NULL, p INTEGER NOT NULL, o INTEGER NOT NULL, confidence REAL NOT NULL,
    since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX lemma_by_subject ON lemma_history (s, p, o);
CREATE INDEX lemma_by_predicate ON lemma_history (p, o, s);
CREATE INDEX lemma_by_object ON lemma_history (o, s);

-- `about` is a single-valued property where `kind` is 'values', and a rule where it is 'rule'. Where it is
-- 'shape', it is a property, and `o` is the offending value or 0.
CREATE TABLE conflict_history (
    s INTEGER NOT NULL, kind TEXT NOT NULL, about INTEGER NOT NULL, o INTEGER NOT NULL, message TEXT NOT NULL,
    since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX conflict_by_subject ON conflict_history (s);
CREATE INDEX conflict_of_shape ON conflict_history (kind) WHERE kind = 'shape';
