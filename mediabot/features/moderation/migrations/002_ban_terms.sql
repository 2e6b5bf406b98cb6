-- The target as it was typed. A folded `~` is `^`, which no user name starts with.
ALTER TABLE ban ADD COLUMN mask TEXT NOT NULL DEFAULT '';
UPDATE ban SET mask = replace(target, '!^', '!~'), entry = replace(entry, '!^', '!~');

-- At most so much of the term was left when the row was written, whatever the clock says.
ALTER TABLE ban ADD COLUMN seconds_left INTEGER;
UPDATE ban SET seconds_left = ends_at - set_at;

-- Narrower entries that the server dropped to take this one, with spaces between.
ALTER TABLE ban ADD COLUMN displaced TEXT NOT NULL DEFAULT '';
