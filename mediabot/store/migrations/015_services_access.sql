-- As `access` and `welcome`, for a services account that needs no account with the bot.
CREATE TABLE services_access (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    services TEXT NOT NULL,  -- Folded.
    level INTEGER NOT NULL,
    PRIMARY KEY (channel_id, services)
) WITHOUT ROWID;

CREATE TABLE services_welcome (
    channel_id INTEGER NOT NULL,
    services TEXT NOT NULL,
    automode TEXT NOT NULL DEFAULT '',
    greeting TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (channel_id, services),
    FOREIGN KEY (channel_id, services) REFERENCES services_access ON DELETE CASCADE
) WITHOUT ROWID;
