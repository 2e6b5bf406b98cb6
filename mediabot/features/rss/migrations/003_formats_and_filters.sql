-- Each is empty unless a manager has set it.
ALTER TABLE feed ADD COLUMN encoding TEXT NOT NULL DEFAULT '';
ALTER TABLE feed ADD COLUMN format TEXT NOT NULL DEFAULT '';
ALTER TABLE feed ADD COLUMN word_filter TEXT NOT NULL DEFAULT '';

-- New items that were dropped for lack of room, and that no announcement has mentioned yet.
ALTER TABLE feed ADD COLUMN skipped INTEGER NOT NULL DEFAULT 0;

-- A feed that was read as empty may have a backlog that can now be read, and that is not news.
UPDATE feed SET primed = 0 WHERE title = '' AND id NOT IN (SELECT feed_id FROM feed_seen);
