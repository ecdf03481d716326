-- Format 3: what it adds to format 2.

-- The bytes of a fetched PDF, so that its pages can be drawn.
CREATE TABLE originals (
    snapshot TEXT PRIMARY KEY REFERENCES snapshots ON DELETE CASCADE,
    kept TEXT NOT NULL,
    size INTEGER NOT NULL,
    data BLOB NOT NULL
);

-- Format 2 reserved these two, and nothing filled them.
DROP TABLE evidence_tables;
DROP TABLE cells;

-- A table is a report too: its status, model, gaps and quotations are stored as a report's are.
CREATE TABLE evidence_tables (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    columns TEXT NOT NULL, -- JSON list
    rows TEXT NOT NULL -- JSON list: each row's document and cells, with their quotations' numbers
);

-- Each cell that was paid for, so that any later table can reuse it.
CREATE TABLE cells (
    snapshot TEXT NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    question TEXT NOT NULL, -- the column
    model TEXT NOT NULL,
    answer TEXT,
    status TEXT NOT NULL, -- answered, not_stated or failed
    problem TEXT NOT NULL,
    quotations TEXT NOT NULL, -- JSON list of [start, end]
    PRIMARY KEY (snapshot, question, model)
);
