-- The columns that a corpus's uploads take for the id (0), the text (1), the time (2) and the list of records (3).
CREATE TABLE column_choices (
    corpus INTEGER NOT NULL REFERENCES corpora (id) ON DELETE CASCADE,
    choice INTEGER NOT NULL,
    source INTEGER NOT NULL, -- a ChoiceSource
    name TEXT NOT NULL,
    PRIMARY KEY (corpus, choice)
) STRICT, WITHOUT ROWID;

-- Some column gave these documents their id, text or time, but which one was not recorded.
INSERT INTO column_choices
SELECT id, 0, 1, '' FROM corpora WHERE documents
UNION ALL SELECT id, 1, 1, '' FROM corpora WHERE 2 * with_text > documents
UNION ALL SELECT id, 2, 1, '' FROM corpora WHERE 2 * with_timestamp > documents;
