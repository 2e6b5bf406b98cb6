-- A channel's own value for a rule of +Protect. See protect/rules.py.
CREATE TABLE protect_limit (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    rule TEXT NOT NULL,
    most INTEGER NOT NULL,
    action TEXT NOT NULL,
    PRIMARY KEY (channel_id, rule)
) WITHOUT ROWID;

-- A row outlives its end until the channel is seen to be rid of its modes.
CREATE TABLE channel_lock (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    ends_at INTEGER NOT NULL,
    seconds_left INTEGER NOT NULL,
    modes TEXT NOT NULL  -- As MODE's parameters, such as '+imv ann'.
);
