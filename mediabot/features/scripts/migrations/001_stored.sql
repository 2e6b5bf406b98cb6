-- What each script with a manifest has stored, as JSON. A NULL document was cleared by an Owner,
-- and its row keeps the Perl bot's file of that name from being adopted again.
CREATE TABLE script_document (
    name TEXT PRIMARY KEY,
    document TEXT
);
