-- How many lines each nick said in each channel. A `day` counts UTC days since 1970.
-- Like the log, these have no foreign keys, and keep what was proven about each speaker.

-- The day in progress. It is small, so that a batch of lines touches few pages.
CREATE TABLE talk_today (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (day, channel_id, nick_key, services, account_id)
) WITHOUT ROWID;

-- The days that are over.
CREATE TABLE talk_day (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key, day, services, account_id)
) WITHOUT ROWID;

CREATE INDEX talk_by_day ON talk_day (channel_id, day, nick_key, lines);

-- The sums of those days.
CREATE TABLE talk_total (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,  -- The latest.
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key, services, account_id)
) WITHOUT ROWID;
