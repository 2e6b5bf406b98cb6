-- One score for each nick. The last four columns are a signature: the holder's, as of the first win.
CREATE TABLE trivia_score (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    score INTEGER NOT NULL,
    won_at INTEGER NOT NULL,  -- The last win.
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key)
) WITHOUT ROWID;
CREATE INDEX trivia_by_score ON trivia_score (channel_id, score);
