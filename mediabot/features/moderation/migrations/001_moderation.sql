-- A row outlives its end until the server's list is seen to be rid of it.
CREATE TABLE ban (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- 'ban' or 'quiet'.
    target TEXT NOT NULL,  -- A mask, or `$a:` and a services account. Folded.
    letter TEXT NOT NULL,  -- With `entry`, the mode as this server spells it.
    entry TEXT NOT NULL,
    nick TEXT NOT NULL,  -- Who it was aimed at, if a nick was given.
    level INTEGER NOT NULL,
    reason TEXT NOT NULL,
    set_by TEXT NOT NULL,  -- An account's name, or '+Protect'.
    set_at INTEGER NOT NULL,
    ends_at INTEGER,  -- NULL: never.
    UNIQUE (channel_id, kind, target)
);
