-- How many lines were said in each channel in each UTC hour, by anybody but the bot.
CREATE TABLE talk_hour (
    channel_id INTEGER NOT NULL,
    day INTEGER NOT NULL,
    hour INTEGER NOT NULL,  -- 0 to 23, or -1 for lines that had left the log before this table came.
    lines INTEGER NOT NULL,
    PRIMARY KEY (channel_id, day, hour)
) WITHOUT ROWID;

INSERT INTO talk_hour SELECT channel_id, at / 86400, at / 3600 % 24, 1 FROM log
WHERE kind <= 1 AND account_id != -1 ON CONFLICT DO UPDATE SET lines = lines + 1;

INSERT INTO talk_hour SELECT channel_id, day, -1, lines FROM (
    SELECT channel_id, day, sum(lines) - (
        SELECT coalesce(sum(lines), 0) FROM talk_hour
        WHERE channel_id = talk_day.channel_id AND day = talk_day.day
    ) AS lines FROM talk_day GROUP BY channel_id, day
) WHERE lines > 0;

-- Kicks and topics have no words in `log_index`. They are rare, so a search reads them all.
CREATE INDEX log_kicks_and_topics ON log (channel_id) WHERE kind = 6 OR kind = 10;
