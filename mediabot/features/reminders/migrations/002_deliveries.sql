-- A restored backup gives out the same ids again, so a receipt names a row by a random token.
ALTER TABLE reminder ADD COLUMN token INTEGER NOT NULL DEFAULT 0;
UPDATE reminder SET token = random();

-- The sender's `user@host` in lower case, for limits that a change of nick does not lift.
-- It is empty if it is not known.
ALTER TABLE reminder ADD COLUMN sender_address TEXT NOT NULL DEFAULT '';
