CREATE TABLE monitors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    corpus_id INTEGER NOT NULL REFERENCES corpora (id),
    spec TEXT NOT NULL, -- JSON: the request
    created_at INTEGER NOT NULL,
    -- The corpus's `sequence` when the pages were written. Later documents are assigned again at the start.
    sequence INTEGER NOT NULL DEFAULT 0,
    refit INTEGER NOT NULL DEFAULT 0, -- the result, of the kind 'refit', that is in use
    retired INTEGER NOT NULL DEFAULT 0, -- the one before, which is deleted once readers have moved on
    refit_sequence INTEGER NOT NULL DEFAULT 0,
    refits INTEGER NOT NULL DEFAULT 0,
    refitted_at INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE INDEX monitors_by_corpus ON monitors (corpus_id);

CREATE TRIGGER monitors_hold_corpus BEFORE DELETE ON corpora
WHEN EXISTS (SELECT 1 FROM monitors WHERE corpus_id = old.id)
BEGIN SELECT RAISE(ABORT, 'A monitor uses this corpus. Delete the monitor first.'); END;

CREATE TRIGGER monitors_free AFTER DELETE ON monitors
BEGIN DELETE FROM results WHERE id IN (old.refit, old.retired); END;

-- Every id ever given out, from 0 up.
CREATE TABLE monitor_clusters (
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    id INTEGER NOT NULL,
    state INTEGER NOT NULL, -- 0 live, 1 faded, 2 merged
    merged_into INTEGER NOT NULL, -- or -1
    muted INTEGER NOT NULL,
    tracked INTEGER NOT NULL,
    excited_until INTEGER NOT NULL,
    own_label TEXT NOT NULL,
    given_label TEXT NOT NULL,
    PRIMARY KEY (monitor, id)
) STRICT, WITHOUT ROWID;

-- Each document's cluster, as an array of MonitorEntry (include/kindred/store/monitors.h).
CREATE TABLE monitor_pages (
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    page INTEGER NOT NULL, -- sequence / 1024
    checksum INTEGER NOT NULL,
    entries BLOB NOT NULL,
    UNIQUE (monitor, page)
) STRICT;

CREATE TABLE monitor_events (
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    id INTEGER NOT NULL, -- from 1 up
    type INTEGER NOT NULL, -- 0 emerged, 1 spike, 2 merged, 3 split, 4 faded
    cluster INTEGER NOT NULL,
    related INTEGER NOT NULL, -- or -1
    time INTEGER NOT NULL,
    count INTEGER NOT NULL,
    expected REAL NOT NULL,
    period INTEGER NOT NULL,
    PRIMARY KEY (monitor, id)
) STRICT, WITHOUT ROWID;
