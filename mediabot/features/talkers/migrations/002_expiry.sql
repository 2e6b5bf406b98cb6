-- When a line was learned. It is NULL for the lines of an earlier release, which never expire:
-- their age is unknown, and that release promised to keep them.
ALTER TABLE hailo_line ADD COLUMN at INTEGER;
CREATE INDEX hailo_line_by_age ON hailo_line (at) WHERE at IS NOT NULL;
