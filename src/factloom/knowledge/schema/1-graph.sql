-- A row of a `_history` table holds from version `since` up to, but not in, version `until` (NULL while it
-- still holds). Each connection sees such a table, without the suffix, as a view of one version.

CREATE TABLE version (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL,
    sources INTEGER NOT NULL, entities INTEGER NOT NULL, facts INTEGER NOT NULL,
    added INTEGER NOT NULL, removed INTEGER NOT NULL
);

-- What a stage remembers between builds, as JSON.
CREATE TABLE state (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;

-- An RDF term. `datatype` is empty for an IRI or a blank node ("_:..."), and `language` where there is none.
CREATE TABLE term (id INTEGER PRIMARY KEY, value TEXT NOT NULL, datatype TEXT NOT NULL, language TEXT NOT NULL);
CREATE UNIQUE INDEX term_by_value ON term (value, datatype, language);

-- WHAT THE SOURCES SAY. A changed source gets a new row, so the tables that hang on it need no intervals.

-- `digest` is of the text alone, so copies share it.
CREATE TABLE source_history (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, fingerprint TEXT NOT NULL, digest TEXT NOT NULL,
    kind TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX source_by_key ON source_history (key);

-- A source's text, in consecutive pieces, so that a quote is read without the whole of it.
CREATE TABLE passage (id INTEGER PRIMARY KEY, source INTEGER NOT NULL, start INTEGER NOT NULL, text TEXT NOT NULL);
CREATE UNIQUE INDEX passage_by_start ON passage (source, start);
CREATE VIRTUAL TABLE passage_words USING fts5 (words, content='', tokenize='porter unicode61 remove_diacritics 2');

CREATE TABLE place (
    source INTEGER NOT NULL, start INTEGER NOT NULL, page INTEGER, location TEXT, PRIMARY KEY (source, start)
) WITHOUT ROWID;

-- A name before alignment, shared by the `uses` sources that have it now. `term` is what it stands for unless
-- alignment says otherwise; `hint` is what its document knows that tells it from a namesake. `role` is
-- 'text' (aligned by its label), 'given' (the source chose the IRI), 'value' or 'predicate'. Names that could be
-- one entity by their spelling alone share a `block`.
CREATE TABLE name (
    id INTEGER PRIMARY KEY, block INTEGER NOT NULL, term INTEGER NOT NULL, label TEXT NOT NULL, type TEXT NOT NULL,
    role TEXT NOT NULL, hint TEXT NOT NULL, uses INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX name_by_block ON name (block);
CREATE VIRTUAL TABLE name_words USING fts5 (words, content='', columnsize=0, detail=none, prefix='1 2 3');

CREATE TABLE occurrence (source INTEGER NOT NULL, name INTEGER NOT NULL, PRIMARY KEY (source, name)) WITHOUT ROWID;

-- `text` is NULL where it is the name's label.
CREATE TABLE mention (
    name INTEGER NOT NULL, source INTEGER NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL, text TEXT,
    PRIMARY KEY (name, source, start, end)
) WITHOUT ROWID;

-- `subject`, `predicate` and `object` are names. A literal object is the term `value` instead.
CREATE TABLE claim (
    id INTEGER PRIMARY KEY, source INTEGER NOT NULL,
    subject INTEGER NOT NULL, predicate INTEGER NOT NULL, object INTEGER, value INTEGER,
    start INTEGER NOT NULL, end INTEGER NOT NULL, confidence REAL NOT NULL, location TEXT
);
CREATE INDEX claim_by_source ON claim (source);
CREATE INDEX claim_by_subject ON claim (subject);
CREATE INDEX claim_by_object ON claim (object) WHERE object IS NOT NULL;

-- A source says that the names whose own term is `iri`, in `block`, mean `name`.
CREATE TABLE alias (
    source INTEGER NOT NULL, name INTEGER NOT NULL, iri TEXT NOT NULL, reason TEXT NOT NULL, block INTEGER NOT NULL,
    PRIMARY KEY (source, name, iri, reason)
) WITHOUT ROWID;
CREATE INDEX alias_by_name ON alias (name);
CREATE INDEX alias_by_block ON alias (block);

-- THE GRAPH. `entity`, `term`, `s`, `p` and `o` are terms.

-- The entity that a name belongs to. `term` stands for the name in facts: it is the entity, except that an
-- IRI which a source gave is kept.
CREATE TABLE link_history (
    name INTEGER NOT NULL, entity INTEGER NOT NULL, term INTEGER NOT NULL, reason TEXT NOT NULL,
    since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX link_by_name ON link_history (name);
CREATE INDEX link_by_entity ON link_history (entity);

-- A label and a type ('' if unknown) for each term that a link gives. Predicates are not `listed`, nor is an
-- IRI that was joined to another.
CREATE TABLE entity_history (
    term INTEGER NOT NULL, label TEXT NOT NULL, type TEXT NOT NULL, listed INTEGER NOT NULL,
    since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX entity_by_term ON entity_history (term);

CREATE TABLE evidence_history (
    claim INTEGER NOT NULL, s INTEGER NOT NULL, p INTEGER NOT NULL, o INTEGER NOT NULL,
    since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX evidence_by_claim ON evidence_history (claim);
CREATE INDEX evidence_by_fact ON evidence_history (s, p, o);

-- At most one row of a triple holds at a time. A change of confidence or of `inferred` starts a new row.
CREATE TABLE fact_history (
    s INTEGER NOT NULL, p INTEGER NOT NULL, o INTEGER NOT NULL, confidence REAL NOT NULL,
    inferred INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX fact_by_subject ON fact_history (s, p, o, until);
CREATE INDEX fact_by_predicate ON fact_history (p, o, s, until);
CREATE INDEX fact_by_object ON fact_history (o);

-- The public id of every triple that was ever published.
CREATE TABLE fact_id (id INTEGER PRIMARY KEY, s INTEGER NOT NULL, p INTEGER NOT NULL, o INTEGER NOT NULL);

-- The user's decisions, as JSON, so that each version can be aligned again as it was.
CREATE TABLE decision_history (corrections BLOB NOT NULL, since INTEGER NOT NULL, until INTEGER);

-- The user's decisions on triples: `kind` is 'reject' or 'prefer'. A rejected triple is never a fact.
CREATE TABLE verdict_history (
    s INTEGER NOT NULL, p INTEGER NOT NULL, o INTEGER NOT NULL, kind TEXT NOT NULL,
    since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX verdict_by_fact ON verdict_history (s, p, o);

-- Labels that the ontology gives to terms which no source names, such as an inverse relation.
CREATE TABLE label_history (term INTEGER NOT NULL, label TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER);
CREATE INDEX label_by_term ON label_history (term);
