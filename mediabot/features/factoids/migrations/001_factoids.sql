-- `nick`, `nick_key`, `services` and `account_id` are a signature: see store/signatures.py.
-- A `folded` column is its row's text without case, accents or formatting, for literal search.

CREATE TABLE factoid (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    key TEXT NOT NULL,  -- The keyword, without case or accents.
    keyword TEXT NOT NULL,
    value TEXT NOT NULL,
    folded TEXT NOT NULL,
    learnt_at INTEGER NOT NULL,
    hits INTEGER NOT NULL DEFAULT 0,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, key)
);
