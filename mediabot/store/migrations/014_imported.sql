-- What imports have brought, so that none brings it twice. See importing/run.py.
CREATE TABLE imported (
    digest INTEGER PRIMARY KEY,  -- 64 bits of the hash of what identifies a row of another program.
    number INTEGER NOT NULL  -- The id that the row got here, or 0.
);
