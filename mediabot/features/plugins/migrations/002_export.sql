-- What `mediabot export` leaves out of a plugin's table: columns, with spaces between them, and a
-- condition on rows.
ALTER TABLE plugin_table ADD COLUMN secret TEXT NOT NULL DEFAULT '';
ALTER TABLE plugin_table ADD COLUMN private TEXT NOT NULL DEFAULT '';
