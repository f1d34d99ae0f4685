-- Written by `kindred dump`. Times are ISO 8601 in UTC, and `resource` is what the API answers, as JSON.
CREATE TABLE corpora (
    name TEXT PRIMARY KEY,
    documents INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    resource TEXT NOT NULL
);

CREATE TABLE documents (
    corpus TEXT NOT NULL REFERENCES corpora,
    id TEXT NOT NULL,
    text TEXT,
    timestamp TEXT,
    fields TEXT NOT NULL, -- a JSON object
    counts TEXT, -- a JSON object
    vector TEXT, -- a JSON array
    sentiment TEXT, -- the derived one: negative, neutral, positive or NULL
    sentiment_score REAL
);

CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    corpus TEXT NOT NULL REFERENCES corpora,
    algorithm TEXT NOT NULL,
    k INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    resource TEXT NOT NULL
);

CREATE TABLE monitors (
    name TEXT PRIMARY KEY,
    corpus TEXT NOT NULL REFERENCES corpora,
    as_of TEXT, -- where its window ends
    created_at TEXT NOT NULL,
    resource TEXT NOT NULL
);

CREATE TABLE clusters (
    model INTEGER REFERENCES models, -- either this or `monitor` is NULL
    monitor TEXT REFERENCES monitors,
    cluster INTEGER NOT NULL,
    label TEXT,
    size INTEGER NOT NULL, -- a model's at its fit, a monitor's in its window
    state TEXT, -- a monitor's only
    resource TEXT NOT NULL
);

CREATE TABLE assignments (
    model INTEGER REFERENCES models, -- either this or `monitor` is NULL
    monitor TEXT REFERENCES monitors,
    corpus TEXT NOT NULL,
    document TEXT NOT NULL,
    cluster INTEGER, -- NULL when unassigned, and `reason` says why
    score REAL,
    reason TEXT,
    weights TEXT, -- a JSON array by cluster, for soft assignments
    FOREIGN KEY (corpus, document) REFERENCES documents (corpus, id)
);

CREATE TABLE terms (
    model INTEGER REFERENCES models, -- either this or `monitor` is NULL
    monitor TEXT REFERENCES monitors,
    cluster INTEGER NOT NULL,
    rank INTEGER NOT NULL, -- from 1, the most distinctive
    term TEXT NOT NULL,
    stem TEXT,
    weight REAL
);

CREATE TABLE events (
    monitor TEXT NOT NULL REFERENCES monitors,
    id INTEGER NOT NULL,
    type TEXT NOT NULL,
    cluster INTEGER, -- NULL for a watch
    label TEXT,
    related INTEGER, -- the other cluster of a merge or split
    time TEXT,
    count INTEGER,
    expected REAL, -- of a spike, or of a cluster that turned negative
    period TEXT, -- of those and of a watch
    detected_at TEXT,
    watch TEXT
);

CREATE TABLE themes (
    monitor TEXT NOT NULL REFERENCES monitors,
    label TEXT NOT NULL, -- that of its cluster
    examples TEXT, -- a JSON array, which includes the texts of the documents that it names
    keywords TEXT -- a JSON array
);

CREATE TABLE edits (
    monitor TEXT NOT NULL REFERENCES monitors,
    id INTEGER NOT NULL,
    type TEXT NOT NULL, -- merge, split or move
    cluster INTEGER, -- NULL for a move to the unassigned
    label TEXT,
    related TEXT NOT NULL, -- a JSON array of the other clusters of a merge or split
    count INTEGER NOT NULL,
    created_at TEXT NOT NULL
);
