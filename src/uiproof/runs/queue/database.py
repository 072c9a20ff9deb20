"""The queue's database: DBOS's tables, and ours for files, results, replies and signs of life."""

import contextlib
import hashlib
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, Serializer
from sqlalchemy.dialects import postgresql, sqlite

from uiproof.errors import InputError, UnavailableError
from uiproof.verdict import shorten

FORMAT_VERSION = 1
APPLICATION = SCHEMA = "uiproof"
# DBOS would derive this from our source, and strand every job at an upgrade.
JOBS_VERSION = f"jobs.v{FORMAT_VERSION}"
WORKFLOW = "uiproof_job"
# The name of an empty file, whose presence says that a run's queue exists.
OPEN = "open"
CONNECT_SECONDS = 10
_SETUP_LOCK = 0x7569_7072

_TABLES = sa.MetaData()


def _table(name: str, *columns: sa.Column[Any]) -> sa.Table:
    keys = (sa.Column(key, sa.Text, primary_key=True) for key in ("run", "name"))
    return sa.Table(f"uiproof_{name}", _TABLES, *keys, *columns)


FILES = _table("files", sa.Column("content", sa.LargeBinary))
RESULTS = _table("results", sa.Column("content", sa.LargeBinary))
REPLIES = _table("replies", sa.Column("content", sa.LargeBinary), sa.Column("tokens", sa.BigInteger))
# A count and no time, since machines' clocks differ. A worker that has left in good order has none.
WORKERS = sa.Table(
    "uiproof_workers", _TABLES, sa.Column("name", sa.Text, primary_key=True), sa.Column("beats", sa.BigInteger)
)
_FORMAT = sa.Table("uiproof_format", _TABLES, sa.Column("version", sa.Integer, primary_key=True))


class PlainJson(Serializer):
    """In place of pickle. Only names and JSON text pass through it."""

    def serialize(self, data: Any) -> str:
        return json.dumps(data, default=lambda error: type(error).__name__)

    def deserialize(self, serialized_data: str) -> Any:
        return json.loads(serialized_data)


def embedded_url(file: Path) -> str:
    return sa.URL.create("sqlite", database=str(file)).render_as_string()


def shared_url(given: str) -> str:
    try:
        url = sa.make_url(given)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("")
    if url.get_backend_name() not in ("postgres", "postgresql") or not url.database:
        raise InputError("Write the database's URL as postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    return url.set(drivername="postgresql+psycopg").render_as_string(hide_password=False)


class Database:
    def __init__(self, url: str) -> None:
        self.url, self.is_embedded = url, url.startswith("sqlite")
        waiting = {"timeout": 60} if self.is_embedded else {"connect_timeout": CONNECT_SECONDS}
        self.engine = sa.create_engine(url, connect_args=waiting, pool_size=4, max_overflow=2, pool_timeout=600)
        self._tables = self.engine.execution_options(schema_translate_map={None: None if self.is_embedded else SCHEMA})
        # Its messages may quote the URL, and go to the user's terminal.
        logging.getLogger("dbos").disabled = True
        if self.is_embedded:
            sa.event.listen(self.engine, "connect", _tune_sqlite)

    def set_up(self) -> None:
        with self.reporting():
            # Ours first: it fails at once, where DBOS would wait for the server.
            with self._tables.begin() as connection:
                if not self.is_embedded:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SETUP_LOCK)))
                    if not sa.inspect(connection).has_schema(SCHEMA):
                        connection.execute(sa.schema.CreateSchema(SCHEMA))
                _TABLES.create_all(connection)
                if (connection.scalar(sa.select(sa.func.max(_FORMAT.c.version))) or 0) > FORMAT_VERSION:
                    raise InputError("The queue was written by a newer uiproof. Upgrade to open it.")
                connection.execute(self._insert(_FORMAT).values(version=FORMAT_VERSION).on_conflict_do_nothing())
            DBOS.migrate(self.url, schema=SCHEMA)

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            reason = shorten(str(error.orig).partition("\n")[0], 200)
            raise UnavailableError("QUEUE_UNAVAILABLE", f"The queue's database failed: {reason}.", "") from None

    def put(self, table: sa.Table, run: str, contents: Mapping[str, bytes], **more: object) -> None:
        """The first writer wins, so a worker that was taken for dead does no harm."""
        rows = [{"run": run, "name": name, "content": content, **more} for name, content in contents.items()]
        with self._tables.begin() as connection:
            connection.execute(self._insert(table).on_conflict_do_nothing(), rows)

    def get(self, table: sa.Table, run: str, names: Sequence[str]) -> dict[str, bytes]:
        return self._contents(table, run, table.c.name.in_(names))

    def replies(self, run: str, prefix: str) -> dict[str, bytes]:
        return self._contents(REPLIES, run, REPLIES.c.name.between(prefix, f"{prefix}g"))

    def names(self, table: sa.Table, run: str) -> set[str]:
        with self._tables.connect() as connection:
            return set(connection.scalars(sa.select(table.c.name).where(table.c.run == run)))

    def tokens(self, run: str) -> int:
        with self._tables.connect() as connection:
            return int(connection.scalar(sa.select(sa.func.sum(REPLIES.c.tokens)).where(REPLIES.c.run == run)) or 0)

    def forget(self, run: str, results: Sequence[str] | None = None) -> None:
        """Those results, or else all that the run has stored."""
        with self._tables.begin() as connection:
            if results is not None:
                connection.execute(RESULTS.delete().where(RESULTS.c.run == run, RESULTS.c.name.in_(results)))
            for table in (FILES, RESULTS, REPLIES) if results is None else ():
                connection.execute(table.delete().where(table.c.run == run))

    def has_queue(self, run: str) -> bool:
        """False too while the submitter is still setting the database up."""
        with contextlib.suppress(sa.exc.DBAPIError), self._tables.connect() as connection:
            return bool(connection.scalar(sa.select(FILES.c.name).where(FILES.c.run == run, FILES.c.name == OPEN)))
        return False

    def beat(self, worker: str, count: int | None) -> None:
        insert = self._insert(WORKERS).values(name=worker, beats=count)
        with self._tables.begin() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"beats": count}))

    def beats(self, workers: Sequence[str]) -> dict[str, int | None]:
        with self._tables.connect() as connection:
            return {
                row.name: row.beats for row in connection.execute(WORKERS.select().where(WORKERS.c.name.in_(workers)))
            }

    def _contents(self, table: sa.Table, run: str, which: sa.ColumnElement[bool]) -> dict[str, bytes]:
        with self._tables.connect() as connection:
            return {
                row.name: row.content for row in connection.execute(table.select().where(table.c.run == run, which))
            }

    def _insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_embedded else postgresql.insert(table)


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _tune_sqlite(connection: Any, record: object) -> None:
    connection.isolation_level = "IMMEDIATE"
    # A power cut may then lose the last results, but no more: they are simply made again.
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
