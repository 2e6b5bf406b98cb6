-- `nick`, `nick_key`, `services` and `account_id` are a signature: see store/signatures.py.

-- The last few results of `roll` and `choose` in each channel.
CREATE TABLE draw (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    game TEXT NOT NULL,
    result TEXT NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL
);
CREATE INDEX draw_by_game ON draw (channel_id, game);

CREATE TABLE coin_count (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    heads INTEGER NOT NULL,
    tails INTEGER NOT NULL
);

-- A poll and its ballots are erased when it closes.
CREATE TABLE poll (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    question TEXT NOT NULL,
    closes_at INTEGER NOT NULL
);

CREATE TABLE poll_option (
    channel_id INTEGER NOT NULL REFERENCES poll ON DELETE CASCADE,
    number INTEGER NOT NULL,
    label TEXT NOT NULL,
    weight INTEGER NOT NULL,
    PRIMARY KEY (channel_id, number)
) WITHOUT ROWID;

CREATE TABLE ballot (
    channel_id INTEGER NOT NULL REFERENCES poll ON DELETE CASCADE,
    address TEXT NOT NULL,  -- user@host
    number INTEGER NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, address)
) WITHOUT ROWID;
