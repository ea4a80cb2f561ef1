"""An index of which cached rows must be landed together, for a source whose rows refer to one another.

A row's owner is its patient, or the row itself if it names none. Owners whose rows mention the same key are
linked, as by an alias, a version that corrects the patient, or a newborn's stay that is part of the mother's.
The index has only 64-bit digests of keys and owners.
"""

import json
import sqlite3
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

IN_LIST = "in (select value from json_each(?))"

_SCHEMA = """
    create table if not exists mentions (
        key integer, owner integer, is_patient integer, is_shared integer, primary key (key, owner)
    ) without rowid;
    create index if not exists shared_mentions on mentions (owner) where is_shared;
"""


class LinkIndex:
    """Mentions outlive their files, since a superfluous link only lands more rows than are needed."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_SCHEMA)

    def add_rows(self, links: pa.Table) -> pa.Array:
        """Index the result of `Parser.describe_links`, and return each row's owner, which may be null."""
        owners = _hash_keys(pc.coalesce(links["patient_key"], links["resource_key"]))
        row_indices = pc.list_parent_indices(links["keys"])
        rows = pa.table({"key": owners, "owner": owners, "is_patient": links["patient_key"].is_valid()})
        references = rows.take(row_indices).set_column(0, "key", _hash_keys(pc.list_flatten(links["keys"])))
        mentions = pa.concat_tables([rows, references]).drop_null()
        # Sorted keys visit each page of the index once.
        mentions = mentions.group_by(mentions.column_names).aggregate([]).sort_by("key").to_pydict()
        self._database.executemany(
            "insert or ignore into mentions values (?, ?, ?, false)", zip(*mentions.values(), strict=True)
        )
        self._database.execute(
            f"""update mentions set is_shared = true where not is_shared
            and key in (select key from mentions where key {IN_LIST} group by key having count(*) > 1)""",
            [json.dumps(mentions["key"])],
        )
        return owners.cast(pa.string())

    def has_mentions(self) -> bool:
        return self._database.execute("select 1 from mentions limit 1").fetchone() is not None

    def list_linked_owners(self, owners: Collection[str]) -> set[str]:
        """Return `owners`, and all that are linked to them, directly or not."""
        return self._traverse_links(owners, "true") if self.has_mentions() else set(owners)

    def list_dependent_owners(self, patient_ids: Collection[str]) -> set[str]:
        """Return the patients, their aliases and the linked rows that name no patient."""
        patients = _hash_keys(pa.array(patient_ids, pa.string())).cast(pa.string()).to_pylist()
        return self._traverse_links(patients, "not is_patient or key = owner")

    def _traverse_links(self, owners: Collection[str], condition: str) -> set[str]:
        """Follow shared keys from `owners`, to the mentions that meet the SQL `condition`."""
        query = f"""select distinct owner from mentions
            where key in (select key from mentions where is_shared and owner {IN_LIST}) and ({condition})"""
        visited: set[int] = set()
        frontier = set(map(int, owners))
        while frontier:
            visited |= frontier
            rows = self._database.execute(query, [json.dumps(list(frontier))])
            frontier = {owner for (owner,) in rows} - visited
        return set(map(str, visited))


def _hash_keys(keys: pa.Array | pa.ChunkedArray) -> pa.Array:
    digests = pd.util.hash_array(keys.fill_null("").to_numpy(zero_copy_only=False), categorize=False)
    return pa.array(digests.view(np.int64), mask=np.asarray(keys.is_null()))
