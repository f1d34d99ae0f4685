-- Small blocks are merged, so a document may carry its own time of arrival, and a large block begins with a directory
-- of its pieces. Older blocks are read as they are. See src/store/block_format.h and block_pieces.h.
ALTER TABLE corpora ADD COLUMN merged INTEGER NOT NULL DEFAULT 0; -- the sequence number up to which that has been done
