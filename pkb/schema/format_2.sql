-- Format 2: what it adds to format 1.

-- `blocks` is now a JSON list of [start, end, kind, index of its locator], and this is
-- {"names": [...], "locators": [{...}]}. A locator's headings and caption are indexes of names.
ALTER TABLE documents ADD COLUMN locators TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD COLUMN reader TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD COLUMN reader_version INTEGER NOT NULL DEFAULT 0;
-- JSON object: each property of its front matter, with a list of values.
ALTER TABLE documents ADD COLUMN properties TEXT NOT NULL DEFAULT '{}';
