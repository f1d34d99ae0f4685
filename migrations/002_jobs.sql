CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    corpus_id INTEGER NOT NULL,
    corpus TEXT NOT NULL,
    memory INTEGER NOT NULL,
    state INTEGER NOT NULL, -- 0 queued, 1 running, 2 succeeded, 3 failed, 4 cancelled
    interruptions INTEGER NOT NULL DEFAULT 0,
    result TEXT,
    error_status INTEGER,
    error_code TEXT,
    error_detail TEXT,
    error_field TEXT,
    error_record INTEGER,
    created_at INTEGER NOT NULL,
    started_at INTEGER,
    ended_at INTEGER,
    spec TEXT NOT NULL
) STRICT;

CREATE INDEX jobs_open ON jobs (id) WHERE state < 2;

-- What jobs compute: named arrays, in pieces.
CREATE TABLE bundles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL CHECK (state IN ('staged', 'published', 'discarded'))
) STRICT;

CREATE INDEX bundles_loose ON bundles (state) WHERE state <> 'published';

CREATE TABLE bundle_pieces (
    id INTEGER PRIMARY KEY,
    bundle INTEGER NOT NULL,
    name TEXT NOT NULL,
    type INTEGER NOT NULL,
    count INTEGER NOT NULL, -- items in the whole array
    start INTEGER NOT NULL, -- of this piece, in bytes
    checksum INTEGER NOT NULL,
    bytes BLOB NOT NULL
) STRICT;

CREATE INDEX bundle_pieces_by_name ON bundle_pieces (bundle, name, start, type, count, checksum);
