-- Format 2: what it adds to format 1.

-- `blocks` is now a JSON list of [start, end, kind, index of its locator], and this is
-- {"names": [...], "locators": [{...}]}. A locator's headings, caption and lead-in index names.
ALTER TABLE documents ADD COLUMN locators TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD COLUMN reader TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD COLUMN reader_version INTEGER NOT NULL DEFAULT 0;
-- JSON object: each property of its front matter, with a list of values.
ALTER TABLE documents ADD COLUMN properties TEXT NOT NULL DEFAULT '{}';

-- 0 for a folder that was attached to a question: files put in it later are not read.
ALTER TABLE roots ADD COLUMN takes_new INTEGER NOT NULL DEFAULT 1;

-- Folders that `sync` keeps out of, until they are added by name.
CREATE TABLE forgotten_folders (path TEXT PRIMARY KEY);

-- 1 if it, or an earlier question of its thread, was asked offline. Format 1 recorded that only in
-- the replay key, so a report with no key is taken to be private.
ALTER TABLE reports ADD COLUMN private INTEGER NOT NULL DEFAULT 1;
UPDATE reports SET private = json_extract(replay_key, '$[2]') WHERE replay_key IS NOT NULL;

-- JSON object: the quotation's `Locator`. Where it is empty, `place` is all that is known.
ALTER TABLE citations ADD COLUMN locator TEXT NOT NULL DEFAULT '{}';

-- YYYY-MM-DD: the document's own date, from its properties, its name or its file's time.
ALTER TABLE documents ADD COLUMN date TEXT NOT NULL DEFAULT '';
UPDATE documents SET date = coalesce(nullif(published, ''), substr(changed, 1, 10));

-- What is known of a paper, as `Reference` has it.
CREATE TABLE document_references (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    authors TEXT NOT NULL, -- JSON list
    year INTEGER,
    venue TEXT NOT NULL,
    doi TEXT NOT NULL,
    arxiv_id TEXT NOT NULL,
    retraction TEXT NOT NULL, -- the notice's DOI or date, or empty if none is known
    citation_key TEXT NOT NULL
);
CREATE INDEX references_by_doi ON document_references (doi);
CREATE INDEX references_by_arxiv_id ON document_references (arxiv_id);

-- Format 1 did not record who gave these results, and they are an hour's cache at most.
DROP TABLE searches;
CREATE TABLE searches (
    provider TEXT NOT NULL,
    query TEXT NOT NULL,
    results TEXT NOT NULL, -- JSON list of [URL, title]
    searched TEXT NOT NULL,
    PRIMARY KEY (provider, query)
);

-- A table of evidence is a document, as a report is. Its quotations are in `citations`.
CREATE TABLE evidence_tables (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    columns TEXT NOT NULL, -- JSON list
    rows TEXT NOT NULL, -- JSON list: each row's document and cells
    status TEXT NOT NULL,
    model TEXT NOT NULL,
    created TEXT NOT NULL
);

-- Each cell that was paid for, so that any later table can reuse it.
CREATE TABLE cells (
    snapshot TEXT NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    question TEXT NOT NULL, -- the column
    model TEXT NOT NULL,
    answer TEXT,
    status TEXT NOT NULL, -- answered, not_stated or failed
    quotations TEXT NOT NULL, -- JSON list of [start, end]
    PRIMARY KEY (snapshot, question, model)
);

-- The rowid is the document's id. It holds the terms of its title and its file's and folders' names.
CREATE VIRTUAL TABLE document_names USING fts5 (terms, tokenize = 'ascii');

CREATE TRIGGER document_removed AFTER DELETE ON documents
BEGIN DELETE FROM document_names WHERE rowid = old.id; END;

CREATE INDEX documents_by_language ON documents (language);

-- The version of the reader that its name called for when it was read.
ALTER TABLE files ADD COLUMN reader_version INTEGER NOT NULL DEFAULT 0;
-- JSON list of the pages that are pictures, and have yet to be read by OCR.
ALTER TABLE files ADD COLUMN unread_pages TEXT NOT NULL DEFAULT '[]';

-- What OCR found on each page of a file, by the file's digest, so that no page is read twice.
CREATE TABLE ocr_pages (
    digest TEXT NOT NULL,
    page INTEGER NOT NULL,
    found TEXT NOT NULL,
    PRIMARY KEY (digest, page)
);

-- Files that a task wrote. They are a model's words, so they are never read as evidence.
CREATE TABLE task_files (
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (path, digest)
);
