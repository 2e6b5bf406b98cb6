CREATE TABLE filter (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- 'word', 'links', 'caps' or 'colours'.
    key TEXT NOT NULL,  -- A word, phrase or mask as it is compared. Empty for the other kinds.
    value TEXT NOT NULL,  -- The same as it was typed, or the percentage of capitals.
    action TEXT NOT NULL,
    PRIMARY KEY (channel_id, kind, key)
) WITHOUT ROWID;
