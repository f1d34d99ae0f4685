CREATE TABLE encoders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL UNIQUE,
    loaded_at INTEGER NOT NULL -- when a daemon last had it, to within a day
) STRICT;

-- One row for each encoder and distinct text, for as long as a document has that text.
CREATE TABLE text_vectors (
    id INTEGER PRIMARY KEY,
    encoder INTEGER NOT NULL,
    bucket INTEGER NOT NULL, -- 20 bits of the hash, too few to tell the text by: index pages are not wiped
    hash BLOB NOT NULL, -- of the text
    vector BLOB NOT NULL -- a signed byte for each dimension
) STRICT;

CREATE INDEX text_vectors_by_bucket ON text_vectors (encoder, bucket);

CREATE TABLE document_vectors (
    corpus INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    encoder INTEGER NOT NULL,
    vector INTEGER NOT NULL, -- in text_vectors
    PRIMARY KEY (corpus, sequence, encoder)
) STRICT, WITHOUT ROWID;

CREATE INDEX document_vectors_by_vector ON document_vectors (vector);

-- Tells a search which of the vectors that it holds in memory to read again.
CREATE TABLE vector_segments (
    corpus INTEGER NOT NULL REFERENCES corpora (id) ON DELETE CASCADE,
    encoder INTEGER NOT NULL REFERENCES encoders (id) ON DELETE CASCADE,
    segment INTEGER NOT NULL, -- sequence number / 4096
    count INTEGER NOT NULL, -- of its rows in document_vectors
    edition INTEGER NOT NULL, -- rises with each change to them
    PRIMARY KEY (corpus, encoder, segment)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER document_vectors_add AFTER INSERT ON document_vectors
BEGIN
    INSERT INTO vector_segments VALUES (new.corpus, new.encoder, new.sequence / 4096, 1, 1)
        ON CONFLICT DO UPDATE SET count = count + 1, edition = edition + 1;
END;

CREATE TRIGGER document_vectors_free AFTER DELETE ON document_vectors
BEGIN
    UPDATE vector_segments SET count = count - 1, edition = edition + 1
        WHERE corpus = old.corpus AND encoder = old.encoder AND segment = old.sequence / 4096;
    DELETE FROM text_vectors
        WHERE id = old.vector AND NOT EXISTS (SELECT 1 FROM document_vectors WHERE vector = old.vector);
END;
