-- The tables whose search index still holds the words of deleted rows. A row is written with the
-- deletion itself, so that the index is cleaned even if the bot stops first.
CREATE TABLE stale_index (
    name TEXT NOT NULL,
    is_merging INTEGER NOT NULL,  -- A deletion during a merge gets a second row, for the next one.
    due INTEGER NOT NULL,
    PRIMARY KEY (name, is_merging)
) WITHOUT ROWID;

-- An earlier release may have left such words.
INSERT INTO stale_index SELECT column1, 0, 0 FROM (VALUES ('log'), ('quote'))
WHERE EXISTS (SELECT 1 FROM channel);
