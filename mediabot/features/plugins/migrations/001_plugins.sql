-- What plugins keep with `Store`. A `channel_id` of 0 is no channel. Of `account_id`, `services`
-- and `nick_key`, a person's value has only the one that is best proven, and any other has none.
CREATE TABLE plugin_value (
    plugin TEXT NOT NULL,
    channel_id INTEGER NOT NULL,
    account_id INTEGER NOT NULL,
    network TEXT NOT NULL,
    services TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    key TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (plugin, channel_id, account_id, network, services, nick_key, key)
) WITHOUT ROWID;

-- The tables that plugins have made, and how to erase from each while its plugin is absent.
-- A rule is 'none', 'code' (only the plugin can do it) or, for `person`, 'erase' or 'unsign' (with
-- the assignment in `blank`) and, for `channel`, 'erase' (with the condition in `channel_where`).
CREATE TABLE plugin_table (
    name TEXT NOT NULL UNIQUE,
    plugin TEXT NOT NULL,
    person TEXT NOT NULL,
    blank TEXT NOT NULL,
    channel TEXT NOT NULL,
    channel_where TEXT NOT NULL
);
