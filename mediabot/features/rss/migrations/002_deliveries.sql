ALTER TABLE feed_waiting ADD COLUMN token INTEGER NOT NULL DEFAULT 0;
UPDATE feed_waiting SET token = random();
