"""Tables and query results, through SQLAlchemy. Each is copied as JSON Lines: its columns, then its rows."""

from __future__ import annotations

import os
import ssl
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from typing import Any
from urllib.parse import quote

import msgspec
import sqlalchemy as sa

from factloom.sources import credentials
from factloom.sources.contents import ROWS, Contents, Copy
from factloom.sources.errors import SourceError, UnreachableError
from factloom.sources.harvest import Harvest
from factloom.sources.specs import SourceSpec, key_of, sqlite_file
from factloom.sources.streams import at_most

_BATCH = 2000
_SYSTEM_SCHEMAS = ("information_schema", "pg_catalog")


def gather(specs: Iterable[SourceSpec], harvest: Harvest) -> None:
    """Add to a harvest each query's result, and every table of a database that has no query."""
    for spec in specs:
        url = spec.url or ""
        try:
            with _connected(url, harvest) as connection:
                _gather_one(spec, connection, harvest)
        except SourceError as error:
            harvest.fail(key_of(spec), str(error), True, url)


def _gather_one(spec: SourceSpec, connection: sa.Connection, harvest: Harvest) -> None:
    root, url = key_of(spec), spec.url or ""
    if spec.query is not None:
        harvest.take(root, partial(_copied, root, spec.name or "", connection, spec.query, harvest), url)
        return
    with _explaining("Its tables cannot be listed"):
        tables = dict(_tables(connection))
    harvest.take(root, lambda before: Contents(skipped={} if tables else {root: "It has no tables."}))
    for name, select in tables.items():
        if harvest.rules.selection.admits(key := f"{root}/{name}", root):
            harvest.take(key, partial(_copied, key, name, connection, select, harvest), url)


@contextmanager
def _explaining(what: str) -> Iterator[None]:
    """A database that refuses says nothing about its rows, so their facts stay."""
    try:
        yield
    except (sa.exc.SQLAlchemyError, OSError, ValueError, TypeError) as error:
        cause = getattr(error, "orig", None) or error
        details = cause.args[0] if cause.args else None
        text = details.get("M", details) if isinstance(details, dict) else cause
        raise UnreachableError(f"{what}: {' '.join(str(text).split()).rstrip('.')}.") from None


@contextmanager
def _connected(template: str, harvest: Harvest) -> Iterator[sa.Connection]:
    """Yield a connection that cannot write, where the database can promise that. Nothing is committed."""
    written = credentials.expand_url(template)
    try:
        with _explaining("It cannot be opened"):
            url, arguments = sa.make_url(written), dict[str, Any]()
            if file := sqlite_file(written, harvest.workspace):
                url = url.set(database=f"file:{quote(str(file))}", query={"mode": "ro", "uri": "true"})
            elif url.drivername in ("postgres", "postgresql", "postgresql+pg8000"):
                url, arguments = _for_pg8000(url)
            engine = sa.create_engine(url, connect_args=arguments, poolclass=sa.NullPool)
            connection = engine.connect()
    except ImportError as error:
        raise UnreachableError(f"Its driver is missing ({error}). Install it with pip.") from None
    with connection:
        if engine.dialect.name == "postgresql":
            connection.execution_options(postgresql_readonly=True)
        yield connection


def _for_pg8000(url: sa.URL) -> tuple[sa.URL, dict[str, Any]]:
    """Give the driver that comes with the extra the settings that people know from psql."""
    mode = url.query.get("sslmode") or os.environ.get("PGSSLMODE")
    arguments: dict[str, Any] = {"timeout": 600}
    if mode in ("verify-ca", "verify-full"):
        authority = url.query.get("sslrootcert")
        arguments["ssl_context"] = ssl.create_default_context(cafile=str(authority) if authority else None)
        arguments["ssl_context"].check_hostname = mode == "verify-full"
    elif mode in ("require", "disable"):
        arguments["ssl_context"] = mode == "require"
    url = url.difference_update_query(["sslmode", "sslrootcert"])
    user, password = url.username or os.environ.get("PGUSER"), url.password or os.environ.get("PGPASSWORD")
    return url.set(drivername="postgresql+pg8000", username=user, password=password), arguments


def _tables(connection: sa.Connection) -> Iterator[tuple[str, sa.Select[Any]]]:
    """Yield each table's name, and the query that gives its rows in a steady order."""
    inspector = sa.inspect(connection)
    others = inspector.get_schema_names() if connection.dialect.name == "postgresql" else []
    schemas = [name for name in others if name not in (inspector.default_schema_name, *_SYSTEM_SCHEMAS)]
    for schema in [None, *schemas]:
        for name in sorted(set(inspector.get_table_names(schema)) - _shadow_tables(connection)):
            with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):
                order = inspector.get_pk_constraint(name, schema)["constrained_columns"]
            select = sa.select(sa.text("*")).select_from(sa.table(name, schema=schema))
            yield ".".join(filter(None, [schema, name])), select.order_by(*map(sa.column, order))


def _shadow_tables(connection: sa.Connection) -> set[str]:
    """Return the tables in which SQLite keeps a text or spatial index. Before 3.37 it does not tell."""
    listing = connection.exec_driver_sql("PRAGMA table_list") if connection.dialect.name == "sqlite" else None
    return (
        {row.name for row in listing if row.type == "shadow"} if listing and listing.returns_rows else set()
    )


def _copied(
    key: str,
    name: str,
    connection: sa.Connection,
    query: str | sa.Select[Any],
    harvest: Harvest,
    before: object,
) -> Contents:
    try:
        lines = at_most(harvest.rules.max_bytes, _lines(connection, query))
        return Contents(copies={key: Copy(name, harvest.copies.new.write(lines), ROWS)})
    finally:
        with _explaining("The connection was lost"):
            connection.rollback()


def _lines(connection: sa.Connection, query: str | sa.Select[Any]) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder()
    statement = sa.text(query.replace(":", r"\:")) if isinstance(query, str) else query
    with _explaining("The database refused the query"):
        result = connection.execute(statement, execution_options={"stream_results": True})
        if not result.returns_rows:
            raise SourceError("Its query gives no rows. Write a SELECT.")
        with result:
            yield encoder.encode_lines([list(result.keys())])
            for rows in result.partitions(_BATCH):
                yield encoder.encode_lines([[_cell(value) for value in row] for row in rows])


def _cell(value: object) -> str:
    match value:
        case str():
            return value
        case None | bytes() | bytearray() | memoryview():
            return ""
        case bool():
            return str(value).lower()
        case float() | Decimal():
            return format(Decimal(str(value)), "f")
        case datetime() | date() | time():
            return value.isoformat()
        case dict() | list():
            return msgspec.json.encode(value, enc_hook=str).decode()
    return str(value)
