-- For a repeat that is not simply daily or weekly: the fields of a `Repeat`, as a JSON list.
ALTER TABLE reminder ADD COLUMN rule TEXT NOT NULL DEFAULT '';
