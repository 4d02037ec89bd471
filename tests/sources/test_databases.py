import os
import uuid

import pytest

from factloom.sources import SourceSpec

sa = pytest.importorskip("sqlalchemy")


class Database:
    def __init__(self, url):
        self.url = url
        driven = url.replace("postgresql://", "postgresql+pg8000://")
        self._engine = sa.create_engine(driven, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")

    def run(self, *statements):
        with self._engine.connect() as connection:
            results = [connection.exec_driver_sql(statement) for statement in statements]
            return results[-1].fetchall() if results[-1].returns_rows else None


@pytest.fixture
def postgres():
    if not (url := os.environ.get("FACTLOOM_TEST_POSTGRES")):
        pytest.skip("needs a PostgreSQL URL in FACTLOOM_TEST_POSTGRES")
    server, name = Database(url), f"test_{uuid.uuid4().hex}"
    server.run(f"CREATE DATABASE {name}")
    yield Database(sa.make_url(url).set(database=name).render_as_string(hide_password=False))
    server.run(f"DROP DATABASE {name}")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    is_file = request.param == "sqlite"
    database = (
        Database(f"sqlite:///{tmp_path}/shop #1.db") if is_file else request.getfixturevalue("postgres")
    )
    database.run(
        "CREATE TABLE firms (name TEXT PRIMARY KEY, zip TEXT, founded DATE, share NUMERIC(5, 3))",
        "INSERT INTO firms VALUES ('Zeta', '00120', '1999-02-03', 1.234), ('Acme', '04109', NULL, NULL)",
        'CREATE TABLE "odd; ""name" (id INTEGER)',
    )
    return database


def described(kb):
    return {(fact.subject.label, fact.predicate.label, fact.object.label) for fact in kb.facts()}


def test_rows_become_facts_that_cite_table_row_and_column(database, build):
    kb = build(database.url)
    assert described(kb) == {
        ("Acme", "zip", "04109"),
        ("Zeta", "zip", "00120"),
        ("Zeta", "founded", "1999-02-03"),
        ("Zeta", "share", "1.234"),
    }
    [evidence] = next(fact for fact in kb.facts("Zeta") if fact.predicate.label == "zip").evidence
    assert evidence.source.endswith("/firms")
    assert all(part in evidence.location for part in ("table firms", "row 2", "zip"))
    assert [skip.reason for skip in build.result.skipped] == ["It has no rows."]


def test_changed_rows_and_dropped_tables_are_followed(database, build):
    build(database.url)
    build(database.url)
    assert build.result.stages["parse"].computed == 0
    database.run("DELETE FROM firms WHERE name = 'Zeta'")
    assert described(build(database.url)) == {("Acme", "zip", "04109")}
    database.run("DROP TABLE firms")
    assert described(build(database.url)) == set()


def test_a_query_is_sent_as_it_is_written(database, ingest):
    query = "SELECT name, ':at 10%' AS note FROM firms WHERE zip LIKE '04%'"
    [(key, text)] = ingest(SourceSpec(url=database.url, query=query, name="eastern")).texts.items()
    assert (key.rpartition("/")[2], text) == ("eastern", "name\tnote\nAcme\t:at 10%")


def test_a_query_cannot_write_and_a_wrong_one_costs_only_itself(database, ingest):
    queries = {
        "wrong": "SELECT * FROM nowhere",
        "harmful": "DELETE FROM firms RETURNING name",
        "good": "SELECT 1 AS a",
    }
    found = ingest(*(SourceSpec(url=database.url, query=query, name=name) for name, query in queries.items()))
    assert [key.rpartition("/")[2] for key in [*found.texts, *sorted(found.errors)]] == [
        "good",
        "harmful",
        "wrong",
    ]
    assert "nowhere" in found.errors[max(found.errors)]
    assert len(database.run("SELECT * FROM firms")) == 2


def test_tables_can_be_excluded_and_are_held_to_the_size_limit(database, ingest):
    assert list(ingest(database.url, exclude=("firms",)).texts) == []
    assert "max_bytes" in next(iter(ingest(database.url, max_bytes=50).errors.values()))


def test_postgres_types_and_schemas_are_read(postgres, ingest):
    postgres.run(
        "CREATE SCHEMA sales",
        "CREATE TABLE sales.deals AS SELECT true AS won, 1e-7::float8 AS odds, 'ab'::bytea AS scan,"
        " '[1]'::jsonb AS tags, timestamp '2024-01-02 03:04' AS signed",
    )
    [(key, text)] = ingest(postgres.url + "?sslmode=disable").texts.items()
    assert key.endswith("/sales.deals")
    assert text.splitlines()[1] == "true\t0.0000001\t\t[1]\t2024-01-02T03:04:00"


def test_a_refused_login_keeps_the_facts_and_no_password_is_stored(postgres, build, holding, monkeypatch):
    postgres.run("CREATE TABLE firms AS SELECT 'Acme' AS name, 'Oslo' AS town")
    password = sa.make_url(postgres.url).password
    source = postgres.url.replace(password, "${SHOP_PASSWORD}")
    monkeypatch.setenv("SHOP_PASSWORD", password)
    before = described(build(source))
    monkeypatch.setenv("SHOP_PASSWORD", "zyzzyva/@")
    assert described(build(source)) == before == {("Acme", "town", "Oslo")}
    assert "authentication failed" in build.result.errors[0].error
    monkeypatch.delenv("SHOP_PASSWORD")
    build(source)
    assert "SHOP_PASSWORD" in build.result.errors[0].error
    assert holding(password) == holding("zyzzyva") == []


def test_a_whole_url_can_come_from_the_environment(postgres, ingest, monkeypatch):
    postgres.run("CREATE TABLE firms AS SELECT 'Acme' AS name")
    monkeypatch.setenv("SHOP", postgres.url)
    assert ingest("${SHOP}").texts == {"${SHOP}/firms": "name\nAcme"}


def test_the_tables_of_a_text_index_are_not_read(tmp_path, ingest):
    database = Database(f"sqlite:///{tmp_path}/notes.db")
    database.run("CREATE VIRTUAL TABLE notes USING fts5(name)", "INSERT INTO notes VALUES ('Ada')")
    assert list(ingest(database.url).texts.values()) == ["name\nAda"]
