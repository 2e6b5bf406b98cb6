-- `nick`, `nick_key`, `services` and `account_id` are a signature: see store/signatures.py.
-- A `folded` column is its row's text without case, accents or formatting, for literal search.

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
