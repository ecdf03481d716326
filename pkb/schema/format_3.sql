-- Format 3: what it adds to format 2.

-- The bytes of a fetched PDF, so that its pages can be drawn.
CREATE TABLE originals (
    snapshot TEXT PRIMARY KEY REFERENCES snapshots ON DELETE CASCADE,
    kept TEXT NOT NULL,
    size INTEGER NOT NULL,
    data BLOB NOT NULL
);
