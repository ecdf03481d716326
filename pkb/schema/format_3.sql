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


-- The rest of `Reference`. `authors` and `editors` are JSON lists of {"family", "given"}.
ALTER TABLE document_references ADD COLUMN type TEXT NOT NULL DEFAULT '';
ALTER TABLE document_references ADD COLUMN editors TEXT NOT NULL DEFAULT '[]';
ALTER TABLE document_references ADD COLUMN volume TEXT NOT NULL DEFAULT '';
ALTER TABLE document_references ADD COLUMN issue TEXT NOT NULL DEFAULT '';
ALTER TABLE document_references ADD COLUMN pages TEXT NOT NULL DEFAULT '';
ALTER TABLE document_references ADD COLUMN publisher TEXT NOT NULL DEFAULT '';
ALTER TABLE document_references ADD COLUMN url TEXT NOT NULL DEFAULT '';
ALTER TABLE document_references ADD COLUMN cited_by INTEGER;
ALTER TABLE document_references ADD COLUMN preprint INTEGER NOT NULL DEFAULT 0;
-- How much of the paper is stored: full, abstract or title.
ALTER TABLE document_references ADD COLUMN extent TEXT NOT NULL DEFAULT 'full';
ALTER TABLE document_references ADD COLUMN attachment INTEGER NOT NULL DEFAULT 0;
-- JSON: the type and the fields of the user's BibTeX entry, if it has one.
ALTER TABLE document_references ADD COLUMN entry TEXT;
-- A retraction that a service told of. `retraction` is only what the document or its entry says.
ALTER TABLE document_references ADD COLUMN notice TEXT NOT NULL DEFAULT '';
CREATE INDEX references_by_key ON document_references (citation_key);

-- JSON object: the paper's `Reference` when it was quoted, or NULL if the source is no paper.
ALTER TABLE citations ADD COLUMN reference TEXT;

-- What a scholarly service said of a document. It outranks what the document says of itself.
CREATE TABLE lookups (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    subject TEXT NOT NULL, -- for a file, the identifier or title that was asked about
    description TEXT NOT NULL -- JSON object
);

-- The .bib, .ris and CSL-JSON files and Zotero data folders that `sync` follows.
CREATE TABLE bibliographies (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL -- sizes and times when it was read, or empty if it is to be read again
);

-- What each brought in. A row whose document is gone is of something that was forgotten.
CREATE TABLE bibliography_members (
    bibliography TEXT NOT NULL REFERENCES bibliographies ON DELETE CASCADE,
    source TEXT NOT NULL, -- a file that an entry names, an entry with no file, or a note
    is_file INTEGER NOT NULL,
    digest TEXT NOT NULL, -- of what the bibliography says of it, or empty once it names it no longer
    PRIMARY KEY (bibliography, source)
);
CREATE INDEX members_by_source ON bibliography_members (source);
