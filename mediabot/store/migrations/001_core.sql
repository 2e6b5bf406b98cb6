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
