CREATE TABLE feed (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,  -- Without case or accents.
    url TEXT NOT NULL,  -- Its path or query may hold a token: only managers see those.
    interval_minutes INTEGER NOT NULL,
    max_items INTEGER NOT NULL,
    enabled INTEGER NOT NULL DEFAULT 1,
    title TEXT NOT NULL DEFAULT '',
    primed INTEGER NOT NULL DEFAULT 0,  -- Until then, a good poll announces nothing.
    polled_at INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,  -- In a row.
    error TEXT NOT NULL DEFAULT '',  -- The last one's code, such as `timeout` or `http_404`.
    etag TEXT NOT NULL DEFAULT '',
    last_modified TEXT NOT NULL DEFAULT '',
    UNIQUE (channel_id, name_key),
    UNIQUE (channel_id, url)
);

-- Hashes of the items that a feed has shown.
CREATE TABLE feed_seen (
    feed_id INTEGER NOT NULL REFERENCES feed ON DELETE CASCADE,
    mark INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (feed_id, mark)
) WITHOUT ROWID;

-- Items still to be announced, oldest first.
CREATE TABLE feed_waiting (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    feed_id INTEGER NOT NULL REFERENCES feed ON DELETE CASCADE,
    title TEXT NOT NULL,
    link TEXT NOT NULL
);
CREATE INDEX feed_waiting_by_feed ON feed_waiting (feed_id);

-- A channel's limit on all its feeds together. 0 turns either part off.
CREATE TABLE feed_limit (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    gap_minutes INTEGER NOT NULL,
    daily INTEGER NOT NULL
);

-- The latest announcements made under a limit. The last one tells whose turn is next.
CREATE TABLE feed_slot (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    feed_id INTEGER NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX feed_slot_by_channel ON feed_slot (channel_id);
