-- Format 1. It is released: change the format by adding a migration in __init__.py.

CREATE TABLE snapshots (
    hash TEXT PRIMARY KEY, -- SHA-256 of the text, as UTF-8
    text TEXT NOT NULL
);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL, -- file, page, note, agent-note or report
    source TEXT NOT NULL UNIQUE, -- a path, a URL, or KIND:NAME
    title TEXT NOT NULL,
    snapshot TEXT REFERENCES snapshots, -- NULL once the source is gone, while citations remain
    author TEXT NOT NULL,
    published TEXT NOT NULL,
    language TEXT NOT NULL,
    tags TEXT NOT NULL, -- JSON list
    aliases TEXT NOT NULL, -- JSON list
    changed TEXT NOT NULL,
    checked TEXT NOT NULL,
    blocks TEXT NOT NULL -- JSON list of [start, end, kind, place]
);
CREATE INDEX documents_by_snapshot ON documents (snapshot);
CREATE INDEX documents_by_change ON documents (changed);
CREATE INDEX documents_by_kind ON documents (kind, changed);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL
);
CREATE INDEX passages_by_document ON passages (document_id);

-- The rowid is the passage's id. Both columns hold terms, not the text itself.
CREATE VIRTUAL TABLE passage_terms USING fts5 (title, body, tokenize = 'ascii');

CREATE TRIGGER passage_removed AFTER DELETE ON passages
BEGIN DELETE FROM passage_terms WHERE rowid = old.id; END;

CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    passage_id INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    model TEXT NOT NULL,
    signs BLOB NOT NULL, -- one bit a dimension
    vector BLOB NOT NULL, -- one signed byte a dimension
    UNIQUE (passage_id, model)
);
CREATE INDEX vector_signs ON vectors (model, id, signs);

-- Folders and files that were added, and that `sync` follows.
CREATE TABLE roots (
    path TEXT PRIMARY KEY,
    is_folder INTEGER NOT NULL,
    device TEXT NOT NULL
);

CREATE TABLE files (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL, -- size and times, when it was read
    digest TEXT NOT NULL, -- SHA-256 of its bytes
    problem TEXT -- why it has no document
);

CREATE TABLE pages (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    etag TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    links TEXT NOT NULL -- JSON list of [anchor text, URL]
);

CREATE TABLE redirects (
    url TEXT PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE
);
CREATE INDEX redirects_by_document ON redirects (document_id);

CREATE TABLE searches (
    query TEXT PRIMARY KEY,
    results TEXT NOT NULL, -- JSON list of [URL, title]
    searched TEXT NOT NULL
);

-- Every version of every note, as it was typed. The last is the current one.
CREATE TABLE note_versions (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    written TEXT NOT NULL,
    cites TEXT NOT NULL -- JSON list of document ids, so that `forget` finds earlier versions too
);
CREATE INDEX note_versions_by_document ON note_versions (document_id);

CREATE TABLE reports (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    question TEXT NOT NULL,
    intro TEXT NOT NULL,
    gaps TEXT NOT NULL, -- JSON list
    status TEXT NOT NULL,
    model TEXT NOT NULL,
    created TEXT NOT NULL,
    replay_key TEXT, -- the question, model and mode, or NULL if it must not be replayed
    topic TEXT NOT NULL, -- for a follow-up, the question that began the thread
    valid_hours REAL NOT NULL,
    outdated TEXT -- when a live check found a quotation gone from its source
);
CREATE INDEX reports_by_replay_key ON reports (replay_key);

CREATE TABLE citations (
    owner_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, -- a report or agent's note
    number INTEGER NOT NULL,
    document_id INTEGER REFERENCES documents, -- NULL for the asker's own words
    snapshot TEXT NOT NULL REFERENCES snapshots,
    text TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    title TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    place TEXT NOT NULL,
    date TEXT NOT NULL,
    published TEXT NOT NULL,
    author TEXT NOT NULL,
    PRIMARY KEY (owner_id, number)
);
CREATE INDEX citations_by_document ON citations (document_id);
CREATE INDEX citations_by_snapshot ON citations (snapshot);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    started TEXT NOT NULL,
    engine TEXT NOT NULL,
    status TEXT NOT NULL,
    usage TEXT NOT NULL -- JSON object
);

-- Tasks that have not finished, for `--resume`.
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, -- a hash of the brief and the workspace
    state TEXT NOT NULL -- JSON object
);
