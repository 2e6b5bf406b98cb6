-- `nick`, `nick_key`, `services` and `account_id` are a signature: see store/signatures.py.
-- A `folded` column is its row's text without case, accents or formatting, for literal search.

CREATE TABLE command_category (name TEXT PRIMARY KEY COLLATE NOCASE) WITHOUT ROWID;
INSERT INTO command_category VALUES ('General');

CREATE TABLE custom_command (
    key TEXT PRIMARY KEY,  -- The name, without case or accents.
    name TEXT NOT NULL,
    is_action INTEGER NOT NULL,
    category TEXT NOT NULL REFERENCES command_category,
    template TEXT NOT NULL,
    folded TEXT NOT NULL,
    owner_id INTEGER REFERENCES account ON DELETE SET NULL,
    created_at INTEGER NOT NULL,
    held INTEGER NOT NULL DEFAULT 0,
    hits INTEGER NOT NULL DEFAULT 0
);

-- Each channel numbers its own quotes, and never gives a number out twice.
CREATE TABLE quote_book (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    last_number INTEGER NOT NULL
);

CREATE TABLE quote (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    folded TEXT NOT NULL,
    added_at INTEGER NOT NULL,
    hits INTEGER NOT NULL DEFAULT 0,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, number)
);
CREATE INDEX quote_search ON quote (channel_id, number, folded);  -- A scan reads this alone.
CREATE INDEX quote_by_hits ON quote (channel_id, hits DESC, number);
CREATE INDEX quote_by_nick ON quote (channel_id, nick_key, number);

-- Which quotes hold each run of three characters: it spares a search for rare words the scan.
-- A row's id is its channel's, shifted by 32 bits, plus the quote's number.
CREATE VIRTUAL TABLE quote_trigrams USING fts5 (
    folded, content = '', columnsize = 0, detail = none, tokenize = 'trigram case_sensitive 1'
);
CREATE TRIGGER quote_added AFTER INSERT ON quote BEGIN
    INSERT INTO quote_trigrams (rowid, folded)
    VALUES ((new.channel_id << 32) + new.number, new.folded);
END;
CREATE TRIGGER quote_removed AFTER DELETE ON quote BEGIN
    INSERT INTO quote_trigrams (quote_trigrams, rowid, folded)
    VALUES ('delete', (old.channel_id << 32) + old.number, old.folded);
END;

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

-- Scores only: who voted is not kept. The signature is the holder's, as of the first vote.
CREATE TABLE karma (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    score INTEGER NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key)
) WITHOUT ROWID;
CREATE INDEX karma_by_score ON karma (channel_id, score);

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
