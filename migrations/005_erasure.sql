-- Each of the first three is a change, known by the first sequence number that it took, or 0 for none.
ALTER TABLE corpora ADD COLUMN edited INTEGER NOT NULL DEFAULT 0; -- the last to change documents in place
ALTER TABLE corpora ADD COLUMN revised INTEGER NOT NULL DEFAULT 0; -- the last of those to change a text, counts or vector
ALTER TABLE corpora ADD COLUMN erased INTEGER NOT NULL DEFAULT 0; -- the last to delete, replace or revise a document
ALTER TABLE corpora ADD COLUMN erased_at INTEGER NOT NULL DEFAULT 0; -- when a document was last removed or edited
UPDATE corpora SET erased = sequence, erased_at = updated_at WHERE sequence <> documents;

-- An edit writes a new version of a block. Readers take the newest that is published, and the others are purged.
ALTER TABLE blocks ADD COLUMN edited INTEGER NOT NULL DEFAULT 0; -- the change that wrote this version, or 0
DROP INDEX blocks_in_order;
CREATE INDEX blocks_in_order ON blocks (corpus, last, edited DESC, first, count, earliest, latest);
CREATE INDEX blocks_edited ON blocks (corpus, edited, last, first, count, earliest, latest) WHERE edited;

-- The next three tables are made anew so that no index page holds documents' text; see src/store/wiping_vfs.c.
ALTER TABLE removals RENAME TO old_removals;
CREATE TABLE removals (
    corpus INTEGER NOT NULL,
    change INTEGER NOT NULL,
    sequence INTEGER NOT NULL, -- the document's
    replaced INTEGER NOT NULL,
    revised INTEGER NOT NULL, -- if not 0, the document stayed but lost its text (1), counts (2) or vector (4) to others
    removed_at INTEGER NOT NULL,
    PRIMARY KEY (corpus, change, sequence)
) STRICT, WITHOUT ROWID;
INSERT INTO removals SELECT corpus, change, sequence, replaced, 0, removed_at FROM old_removals;
DROP TABLE old_removals;

ALTER TABLE fields RENAME TO old_fields;
CREATE TABLE fields (
    id INTEGER PRIMARY KEY,
    corpus INTEGER NOT NULL REFERENCES corpora (id) ON DELETE CASCADE,
    hash INTEGER NOT NULL, -- of the name, by which a filter may still ask for a field that has gone
    name TEXT, -- NULL once no document has the field
    type INTEGER NOT NULL,
    count INTEGER NOT NULL,
    UNIQUE (corpus, hash)
) STRICT;
INSERT INTO fields SELECT id, corpus, text_hash(name), iif(count, name, NULL), type, count FROM old_fields;
DROP TABLE old_fields;

-- Every id ever given out, from 0 up.
ALTER TABLE monitor_clusters RENAME TO old_monitor_clusters;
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
    UNIQUE (monitor, id)
) STRICT;
INSERT INTO monitor_clusters SELECT * FROM old_monitor_clusters;
DROP TABLE old_monitor_clusters;

-- 1 while its pages do not yet say which documents have no timestamp.
ALTER TABLE monitors ADD COLUMN rescan INTEGER NOT NULL DEFAULT 0;
UPDATE monitors SET rescan = (SELECT with_timestamp < documents FROM corpora WHERE id = corpus_id);

ALTER TABLE results ADD COLUMN redacted INTEGER NOT NULL DEFAULT 0; -- the corpus's `sequence` when it held nothing erased
ALTER TABLE results ADD COLUMN redaction_due INTEGER NOT NULL DEFAULT 0; -- when to look at it again, or 0
CREATE INDEX results_to_redact ON results (redaction_due) WHERE redaction_due;

CREATE INDEX jobs_failed ON jobs (id) WHERE state = 3;

-- A regression shows its model's labels, and keeps no copy.
UPDATE results SET summary = json_set(summary, '$.coefficients', (
    SELECT json_group_array(json_remove(value, '$.label')) FROM json_each(summary, '$.coefficients')
)) WHERE kind = 'regression';
