-- A channel's own `prefix` and `time_zone`. Without a row, the bot's setting holds.
CREATE TABLE channel_option (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (channel_id, name)
) WITHOUT ROWID;

CREATE TABLE command_rule (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    name TEXT NOT NULL,  -- A command, the first word of subcommands, or `topic:` and a feature.
    level INTEGER NOT NULL,  -- A channel level, or a negative code of store/rules.py.
    PRIMARY KEY (channel_id, name)
) WITHOUT ROWID;
