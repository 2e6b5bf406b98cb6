-- Times are seconds since 1970. A `network` is the name of its configuration section.
-- Ids that other tables remember are AUTOINCREMENT, so that none is ever given out twice.

-- Counts changes to what the bot keeps in memory, so that it notices another process's.
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);

CREATE TABLE network (name TEXT PRIMARY KEY, casemapping TEXT NOT NULL) WITHOUT ROWID;

-- Servers that have asked for TLS only.
CREATE TABLE sts (
    host TEXT PRIMARY KEY, port INTEGER NOT NULL, expires_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE account (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    level INTEGER NOT NULL,  -- 1 User, 2 Administrator, 3 Master, 4 Owner.
    created_at INTEGER NOT NULL,
    password TEXT NOT NULL DEFAULT '',  -- A scrypt hash; empty until the account is claimed.
    claim_code TEXT NOT NULL DEFAULT '',  -- A scrypt hash too.
    claim_mask TEXT NOT NULL DEFAULT '*',
    claim_until INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE services_link (
    network TEXT NOT NULL,
    name TEXT NOT NULL,  -- Folded.
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    PRIMARY KEY (network, name)
) WITHOUT ROWID;

CREATE TABLE channel (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    network TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    auto_join INTEGER NOT NULL DEFAULT 1,
    description TEXT NOT NULL DEFAULT '',
    join_key TEXT NOT NULL DEFAULT ''
);

-- Only what somebody has set; any other flag has its declared default.
CREATE TABLE chanset (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    name TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    PRIMARY KEY (channel_id, name)
) WITHOUT ROWID;

CREATE TABLE access (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    level INTEGER NOT NULL,
    PRIMARY KEY (channel_id, account_id)
) WITHOUT ROWID;

CREATE TABLE ignored (
    network TEXT NOT NULL,
    channel_id INTEGER REFERENCES channel ON DELETE CASCADE,  -- NULL: the whole network.
    mask TEXT NOT NULL  -- Folded.
);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    network TEXT NOT NULL,
    channel TEXT NOT NULL,
    action TEXT NOT NULL,
    details TEXT NOT NULL,
    outcome TEXT NOT NULL
);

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

ALTER TABLE channel ADD COLUMN modes TEXT NOT NULL DEFAULT '';  -- Those that the bot keeps set.

-- What a member gets on arrival. It goes with their level.
CREATE TABLE welcome (
    channel_id INTEGER NOT NULL,
    account_id INTEGER NOT NULL,
    automode TEXT NOT NULL DEFAULT '',  -- 'o', 'v' or nothing.
    greeting TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (channel_id, account_id),
    FOREIGN KEY (channel_id, account_id) REFERENCES access ON DELETE CASCADE
) WITHOUT ROWID;

-- How many lines each nick said in each channel. A `day` counts UTC days since 1970.
-- Like the log, these have no foreign keys, and keep what was proven about each speaker.

-- The day in progress. It is small, so that a batch of lines touches few pages.
CREATE TABLE talk_today (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (day, channel_id, nick_key, services, account_id)
) WITHOUT ROWID;

-- The days that are over.
CREATE TABLE talk_day (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key, day, services, account_id)
) WITHOUT ROWID;

CREATE INDEX talk_by_day ON talk_day (channel_id, day, nick_key, lines);

-- The sums of those days.
CREATE TABLE talk_total (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,  -- The latest.
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key, services, account_id)
) WITHOUT ROWID;
