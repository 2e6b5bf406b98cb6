CREATE TABLE staff_channel (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    staff_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE
);

-- What the bot did by itself, and guests' reports. services/alerts.py reads it.
CREATE TABLE alert (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    action TEXT NOT NULL,
    people TEXT NOT NULL,
    why TEXT NOT NULL,
    is_urgent INTEGER NOT NULL
);
CREATE INDEX alert_by_channel ON alert (channel_id);

-- A note on somebody, or a sanction that they had.
CREATE TABLE person_record (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    at INTEGER NOT NULL,
    origin TEXT NOT NULL,  -- 'note', 'staff' or 'bot'. Each has its own limit.
    action TEXT NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    address TEXT NOT NULL,  -- `user@host`, folded, or ''.
    services TEXT NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX person_record_by_channel ON person_record (channel_id, origin);
