-- These tables are written in batches, so they have no foreign keys: one line of a channel
-- that was purged meanwhile must not fail its whole batch.

CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind INTEGER NOT NULL,  -- See `Kind` in store/log.py.
    nick_key TEXT NOT NULL,  -- The nick, folded.
    source TEXT NOT NULL,  -- nick!user@host
    services TEXT NOT NULL,  -- The speaker's services account, folded, or ''.
    account_id INTEGER NOT NULL,  -- The bot account that they had logged in to, or 0; -1 is the bot.
    text TEXT NOT NULL
);

-- The log's only index. Besides its words, each line has one token for its channel and one
-- for its speaker, which costs far less than two B-trees would.
CREATE VIRTUAL TABLE log_index USING fts5 (
    words, content = '', columnsize = 0, detail = none, tokenize = 'unicode61 remove_diacritics 2'
);

CREATE VIEW log_document (id, words) AS
SELECT id, char(57344) || channel_id
    || iif(kind <= 2, ' ' || char(57345) || hex(nick_key) || ' ' || text, '')
FROM log;

-- The last thing that each nick did in each channel.
CREATE TABLE seen (
    channel_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    source TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (nick_key, channel_id)
) WITHOUT ROWID;

-- The time that expiry believes, in at most one row. See store/expiry.py.
CREATE TABLE believed_time (id INTEGER PRIMARY KEY CHECK (id = 1), at INTEGER NOT NULL);

-- Channels that are gone, until expiry has seen to it that a purge cut short left nothing.
CREATE TABLE purged (channel_id INTEGER PRIMARY KEY);

CREATE TRIGGER channel_purged AFTER DELETE ON channel BEGIN
    INSERT INTO purged VALUES (old.id);
END;
