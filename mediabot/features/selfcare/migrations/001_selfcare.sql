-- What the bot must know of a channel after a restart. A channel with nothing to note has no row.
CREATE TABLE selfcare (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    seen_key TEXT NOT NULL,
    stays_out INTEGER NOT NULL,
    stays_deopped INTEGER NOT NULL
);
