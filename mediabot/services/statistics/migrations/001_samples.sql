-- One row for each LUSERS sample. A counter that was not reported is NULL.
CREATE TABLE sample (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- Always rises, so readers can fetch only what is new.
    stream TEXT NOT NULL,  -- The network's configuration name, or on a hub the stream's slug.
    queued INTEGER NOT NULL,  -- 1 while it waits to be published: these rows are the outbox.
    at INTEGER NOT NULL,
    network TEXT NOT NULL,
    interval INTEGER NOT NULL,
    users INTEGER NOT NULL,
    visible_users INTEGER,
    invisible_users INTEGER,
    channels INTEGER,
    servers INTEGER,
    operators INTEGER,
    unknown_connections INTEGER,
    local_users INTEGER,
    local_servers INTEGER,
    local_users_max INTEGER,
    global_users INTEGER,
    users_max INTEGER,
    UNIQUE (stream, at)
);

CREATE INDEX sample_by_age ON sample (at);
CREATE INDEX outbox ON sample (stream, at) WHERE queued;
