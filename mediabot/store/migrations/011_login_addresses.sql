-- Where each account has lately given its password from. Strangers cannot lock these out.
CREATE TABLE login_address (
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    address TEXT NOT NULL,  -- `user@host` on IRC, else an IP address.
    at INTEGER NOT NULL,
    PRIMARY KEY (account_id, address)
) WITHOUT ROWID;
