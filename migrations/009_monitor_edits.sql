-- Rises with each merge, split, move and undo, and each change to the given themes.
ALTER TABLE monitors ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

-- How far the search for negative turns had come when an edit last took effect, or 0.
ALTER TABLE monitors ADD COLUMN edited_until INTEGER NOT NULL DEFAULT 0;

CREATE TABLE monitor_themes (
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    cluster INTEGER NOT NULL,
    listed INTEGER NOT NULL, -- it is one of `model.params.themes`, which `monitors.spec` leaves out
    revision INTEGER NOT NULL, -- at which it last changed
    definition TEXT NOT NULL, -- JSON, without its documents
    PRIMARY KEY (monitor, cluster)
) STRICT;

CREATE TABLE monitor_edits (
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    id INTEGER NOT NULL, -- the revision that it made
    type INTEGER NOT NULL, -- 0 merge, 1 split, 2 move
    cluster INTEGER NOT NULL, -- or -1
    related INTEGER NOT NULL, -- the first of `related_count` ids in a row
    related_count INTEGER NOT NULL,
    count INTEGER NOT NULL,
    was_muted INTEGER NOT NULL,
    job INTEGER NOT NULL, -- of a split
    created_at INTEGER NOT NULL,
    PRIMARY KEY (monitor, id)
) STRICT, WITHOUT ROWID;

-- The documents that users have put in a cluster. Of a document's rows, that of the highest revision counts.
CREATE TABLE monitor_placements (
    monitor INTEGER NOT NULL REFERENCES monitors (id) ON DELETE CASCADE,
    document TEXT NOT NULL,
    revision INTEGER NOT NULL, -- of the move or the theme
    cluster INTEGER NOT NULL, -- or minus a reason
    previous INTEGER NOT NULL, -- likewise
    is_example INTEGER NOT NULL, -- a given theme names it
    UNIQUE (monitor, document, revision)
) STRICT;
