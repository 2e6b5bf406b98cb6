-- A link that the owners of both channels have agreed to. It carries talk both ways.
CREATE TABLE relay_link (
    first_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    second_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    PRIMARY KEY (first_id, second_id),
    CHECK (first_id < second_id)
) WITHOUT ROWID;
