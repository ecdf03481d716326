-- Format 2: what it adds to format 1.

-- `blocks` is now a JSON list of [start, end, kind, index of its locator], and this is
-- {"names": [...], "locators": [{...}]}. A locator's headings and caption are indexes of names.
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
