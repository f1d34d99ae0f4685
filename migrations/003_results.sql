-- What jobs make: vectorizations, models and regressions.
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    corpus_id INTEGER NOT NULL REFERENCES corpora (id) ON DELETE CASCADE,
    parent_id INTEGER REFERENCES results (id) ON DELETE CASCADE,
    created_at INTEGER NOT NULL,
    bundle INTEGER,
    summary TEXT NOT NULL -- JSON: the resource, less the columns above
) STRICT;

CREATE INDEX results_by_corpus ON results (corpus_id);
CREATE INDEX results_by_parent ON results (parent_id);

CREATE TRIGGER results_free AFTER DELETE ON results
BEGIN
    UPDATE bundles SET state = 'discarded' WHERE id = old.bundle;
END;

-- Labels that users gave.
CREATE TABLE cluster_labels (
    model_id INTEGER NOT NULL REFERENCES results (id) ON DELETE CASCADE,
    cluster INTEGER NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (model_id, cluster)
) STRICT, WITHOUT ROWID;
