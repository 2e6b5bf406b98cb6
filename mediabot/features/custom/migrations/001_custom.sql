-- A `folded` column is its row's text without case, accents or formatting, for literal search.

CREATE TABLE command_category (name TEXT PRIMARY KEY COLLATE NOCASE) WITHOUT ROWID;
INSERT INTO command_category VALUES ('General');

CREATE TABLE custom_command (
    key TEXT PRIMARY KEY,  -- The name, without case or accents.
    name TEXT NOT NULL,
    is_action INTEGER NOT NULL,
    category TEXT NOT NULL REFERENCES command_category,
    template TEXT NOT NULL,
    folded TEXT NOT NULL,
    owner_id INTEGER REFERENCES account ON DELETE SET NULL,
    created_at INTEGER NOT NULL,
    held INTEGER NOT NULL DEFAULT 0,
    hits INTEGER NOT NULL DEFAULT 0
);
