-- A command now belongs to one channel, or with no `channel_id` to the whole bot.
ALTER TABLE custom_command RENAME TO old_custom_command;
CREATE TABLE custom_command (
    key TEXT NOT NULL,  -- The name, without case or accents.
    name TEXT NOT NULL,
    is_action INTEGER NOT NULL,
    category TEXT NOT NULL REFERENCES command_category,
    template TEXT NOT NULL,  -- For an alias, the command that it stands for.
    folded TEXT NOT NULL,
    owner_id INTEGER REFERENCES account ON DELETE SET NULL,
    created_at INTEGER NOT NULL,
    held INTEGER NOT NULL DEFAULT 0,
    hits INTEGER NOT NULL DEFAULT 0,
    channel_id INTEGER REFERENCES channel ON DELETE CASCADE,
    is_alias INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX custom_command_by_key ON custom_command (key, coalesce(channel_id, 0));
INSERT INTO custom_command SELECT *, NULL, 0 FROM old_custom_command;
DROP TABLE old_custom_command;

-- In these three, a template that starts with `/me ` is an action.
CREATE TABLE responder (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    key TEXT NOT NULL,  -- The phrase, without case, accents or formatting.
    phrase TEXT NOT NULL,
    template TEXT NOT NULL,
    chance INTEGER NOT NULL,  -- In percent.
    hits INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (channel_id, key)
) WITHOUT ROWID;

CREATE TABLE announcement (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    key TEXT NOT NULL,  -- The name, without case or accents.
    name TEXT NOT NULL,
    template TEXT NOT NULL,
    seconds INTEGER NOT NULL,
    started_at INTEGER NOT NULL,  -- It is due at each multiple of `seconds` after this.
    PRIMARY KEY (channel_id, key)
) WITHOUT ROWID;

CREATE TABLE entry_message (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    template TEXT NOT NULL
);
