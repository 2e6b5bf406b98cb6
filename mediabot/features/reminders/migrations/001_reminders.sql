-- What `tell` and `remind` have yet to deliver. Both people are kept as `Signature` has them.
CREATE TABLE reminder (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    network TEXT NOT NULL,
    channel_id INTEGER REFERENCES channel ON DELETE CASCADE,  -- NULL: left in private.
    text TEXT NOT NULL,
    urgent INTEGER NOT NULL,
    on_time INTEGER NOT NULL,  -- 0: it waits for a sign of life, even from somebody present.
    created_at REAL NOT NULL,
    due_at REAL NOT NULL,
    is_delay INTEGER NOT NULL,  -- `due_at` moves with the wall clock when that jumps.
    zone TEXT NOT NULL,
    minute INTEGER,  -- Of the day in that zone, if it repeats.
    weekday INTEGER,  -- Monday is 0, if it repeats weekly.
    sender_nick TEXT NOT NULL,
    sender_key TEXT NOT NULL,
    sender_services TEXT NOT NULL,
    sender_account INTEGER NOT NULL,
    target_nick TEXT NOT NULL,
    target_key TEXT NOT NULL,
    target_services TEXT NOT NULL,
    target_account INTEGER NOT NULL
);

-- People's time zones, each with what was proven of whoever set it.
CREATE TABLE zone (
    id INTEGER PRIMARY KEY,
    network TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    name TEXT NOT NULL
);

CREATE TRIGGER zone_of_deleted_account AFTER DELETE ON account BEGIN
    DELETE FROM zone WHERE account_id = old.id;
END;
