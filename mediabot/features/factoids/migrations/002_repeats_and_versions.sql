ALTER TABLE factoid ADD COLUMN locked INTEGER NOT NULL DEFAULT 0;

-- What a factoid said before it was replaced or deleted. The signature is that value's author's.
CREATE TABLE factoid_version (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    key TEXT NOT NULL,
    keyword TEXT NOT NULL,
    value TEXT NOT NULL,
    learnt_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL
);
CREATE INDEX factoid_version_by_key ON factoid_version (channel_id, key);
