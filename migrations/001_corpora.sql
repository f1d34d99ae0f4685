-- A change to a corpus is written in several transactions and published by the one that raises `sequence`.
-- Blocks and removals numbered above it are not there yet.
CREATE TABLE corpora (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    visible INTEGER NOT NULL, -- 0 until its first upload is published
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    retain INTEGER NOT NULL DEFAULT 0,
    sequence INTEGER NOT NULL DEFAULT 0,
    documents INTEGER NOT NULL DEFAULT 0,
    with_text INTEGER NOT NULL DEFAULT 0,
    with_counts INTEGER NOT NULL DEFAULT 0,
    with_vector INTEGER NOT NULL DEFAULT 0,
    with_timestamp INTEGER NOT NULL DEFAULT 0,
    text_bytes INTEGER NOT NULL DEFAULT 0,
    term_entries INTEGER NOT NULL DEFAULT 0,
    dimensions INTEGER NOT NULL DEFAULT 0,
    date_order INTEGER NOT NULL DEFAULT 0,
    decimal_mark INTEGER NOT NULL DEFAULT 0,
    staging INTEGER NOT NULL DEFAULT 0, -- 1 while a change is partly written
    purging INTEGER NOT NULL DEFAULT 0, -- the change whose removed documents are still in their blocks
    purged INTEGER NOT NULL DEFAULT 0, -- the last of those documents that is out
    forgotten INTEGER NOT NULL DEFAULT 0 -- the last change that has left `removals`
) STRICT;

CREATE INDEX corpora_unsettled ON corpora (name) WHERE staging OR purging;

CREATE TABLE fields (
    id INTEGER PRIMARY KEY,
    corpus INTEGER NOT NULL REFERENCES corpora (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    type INTEGER NOT NULL,
    count INTEGER NOT NULL,
    UNIQUE (corpus, name)
) STRICT;

-- What an upload with an Idempotency-Key did.
CREATE TABLE receipts (
    corpus INTEGER NOT NULL REFERENCES corpora (id) ON DELETE CASCADE,
    key TEXT NOT NULL,
    fingerprint INTEGER NOT NULL,
    added INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    total INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (corpus, key)
) STRICT, WITHOUT ROWID;

CREATE INDEX receipts_by_age ON receipts (created_at);

-- The tables below can be too large to empty in one transaction, so they are swept instead of cascading.
CREATE TABLE deleted_corpora (id INTEGER PRIMARY KEY) STRICT;

CREATE TRIGGER corpora_free AFTER DELETE ON corpora
BEGIN INSERT INTO deleted_corpora VALUES (old.id); END;

-- Documents that arrived together, encoded as src/store/records.h says.
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY,
    corpus INTEGER NOT NULL,
    first INTEGER NOT NULL, -- sequence numbers
    last INTEGER NOT NULL,
    count INTEGER NOT NULL,
    earliest INTEGER NOT NULL, -- timestamps, with the arrival for a document that has none
    latest INTEGER NOT NULL,
    arrived_at INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    bytes BLOB NOT NULL
) STRICT;

CREATE INDEX blocks_in_order ON blocks (corpus, last, first, count, earliest, latest);

CREATE TABLE removals (
    corpus INTEGER NOT NULL,
    change INTEGER NOT NULL, -- the first sequence number that the change took
    sequence INTEGER NOT NULL, -- the document's
    id TEXT NOT NULL,
    replaced INTEGER NOT NULL,
    removed_at INTEGER NOT NULL,
    PRIMARY KEY (corpus, change, sequence)
) STRICT, WITHOUT ROWID;

-- Where each id may be; see src/store/id_index.c.
CREATE TABLE id_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    corpus INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    count INTEGER NOT NULL,
    filter BLOB NOT NULL
) STRICT;

CREATE INDEX id_runs_by_corpus ON id_runs (corpus, id, first, last, count);

CREATE TABLE id_buckets (
    id INTEGER PRIMARY KEY, -- 4096 * run + bucket
    entries BLOB NOT NULL
) STRICT;

CREATE TRIGGER id_runs_free AFTER DELETE ON id_runs
BEGIN DELETE FROM id_buckets WHERE id BETWEEN 4096 * old.id AND 4096 * old.id + 4095; END;
