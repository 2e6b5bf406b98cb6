-- `nick`, `nick_key`, `services` and `account_id` are a signature: see store/signatures.py.

-- Scores only: who voted is not kept. The signature is the holder's, as of the first vote.
CREATE TABLE {feature} (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    score INTEGER NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key)
) WITHOUT ROWID;
CREATE INDEX {feature}_by_score ON {feature} (channel_id, score);
