-- The tables of a new database. `make docs` writes this file from the migrations, so edit those.

CREATE TABLE revision (number INTEGER NOT NULL);

CREATE TABLE network (name TEXT PRIMARY KEY, casemapping TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE sts (
    host TEXT PRIMARY KEY, port INTEGER NOT NULL, expires_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE account (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    level INTEGER NOT NULL,  -- 1 User, 2 Administrator, 3 Master, 4 Owner.
    created_at INTEGER NOT NULL,
    password TEXT NOT NULL DEFAULT '',  -- A scrypt hash; empty until the account is claimed.
    claim_code TEXT NOT NULL DEFAULT '',  -- A scrypt hash too.
    claim_mask TEXT NOT NULL DEFAULT '*',
    claim_until INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE services_link (
    network TEXT NOT NULL,
    name TEXT NOT NULL,  -- Folded.
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    PRIMARY KEY (network, name)
) WITHOUT ROWID;

CREATE TABLE channel (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    network TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    auto_join INTEGER NOT NULL DEFAULT 1,
    description TEXT NOT NULL DEFAULT '',
    join_key TEXT NOT NULL DEFAULT ''
, modes TEXT NOT NULL DEFAULT '');

CREATE TABLE chanset (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    name TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    PRIMARY KEY (channel_id, name)
) WITHOUT ROWID;

CREATE TABLE access (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    level INTEGER NOT NULL,
    PRIMARY KEY (channel_id, account_id)
) WITHOUT ROWID;

CREATE TABLE ignored (
    network TEXT NOT NULL,
    channel_id INTEGER REFERENCES channel ON DELETE CASCADE,  -- NULL: the whole network.
    mask TEXT NOT NULL  -- Folded.
);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    network TEXT NOT NULL,
    channel TEXT NOT NULL,
    action TEXT NOT NULL,
    details TEXT NOT NULL,
    outcome TEXT NOT NULL
, times INTEGER NOT NULL DEFAULT 1, last_at INTEGER NOT NULL DEFAULT 0);

CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind INTEGER NOT NULL,  -- See `Kind` in store/log.py.
    nick_key TEXT NOT NULL,  -- The nick, folded.
    source TEXT NOT NULL,  -- nick!user@host
    services TEXT NOT NULL,  -- The speaker's services account, folded, or ''.
    account_id INTEGER NOT NULL,  -- The bot account that they had logged in to, or 0; -1 is the bot.
    text TEXT NOT NULL
);

CREATE VIRTUAL TABLE log_index USING fts5 (
    words, content = '', columnsize = 0, detail = none, tokenize = 'unicode61 remove_diacritics 2'
);

CREATE VIEW log_document (id, words) AS
SELECT id, char(57344) || channel_id
    || iif(kind <= 2, ' ' || char(57345) || hex(nick_key) || ' ' || text, '')
FROM log;

CREATE TABLE seen (
    channel_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    source TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (nick_key, channel_id)
) WITHOUT ROWID;

CREATE TABLE believed_time (id INTEGER PRIMARY KEY CHECK (id = 1), at INTEGER NOT NULL);

CREATE TABLE purged (channel_id INTEGER PRIMARY KEY);

CREATE TRIGGER channel_purged AFTER DELETE ON channel BEGIN
    INSERT INTO purged VALUES (old.id);
END;

CREATE TABLE welcome (
    channel_id INTEGER NOT NULL,
    account_id INTEGER NOT NULL,
    automode TEXT NOT NULL DEFAULT '',  -- 'o', 'v' or nothing.
    greeting TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (channel_id, account_id),
    FOREIGN KEY (channel_id, account_id) REFERENCES access ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE talk_today (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (day, channel_id, nick_key, services, account_id)
) WITHOUT ROWID;

CREATE TABLE talk_day (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key, day, services, account_id)
) WITHOUT ROWID;

CREATE INDEX talk_by_day ON talk_day (channel_id, day, nick_key, lines);

CREATE TABLE talk_total (
    channel_id INTEGER NOT NULL,
    nick_key TEXT NOT NULL,
    day INTEGER NOT NULL,  -- The latest.
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    lines INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key, services, account_id)
) WITHOUT ROWID;

CREATE TABLE migration (owner TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE login_address (
    account_id INTEGER NOT NULL REFERENCES account ON DELETE CASCADE,
    address TEXT NOT NULL,  -- `user@host` on IRC, else an IP address.
    at INTEGER NOT NULL,
    PRIMARY KEY (account_id, address)
) WITHOUT ROWID;

CREATE INDEX audit_by_actor ON audit (actor, at);

CREATE TABLE account_language (
    account_id INTEGER PRIMARY KEY REFERENCES account ON DELETE CASCADE,
    language TEXT NOT NULL
);

CREATE TABLE channel_language (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    language TEXT NOT NULL
);

CREATE TABLE imported (
    digest INTEGER PRIMARY KEY,  -- 64 bits of the hash of what identifies a row of another program.
    number INTEGER NOT NULL  -- The id that the row got here, or 0.
);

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

CREATE TABLE channel_option (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (channel_id, name)
) WITHOUT ROWID;

CREATE TABLE command_rule (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    name TEXT NOT NULL,  -- A command, the first word of subcommands, or `topic:` and a feature.
    level INTEGER NOT NULL,  -- A channel level, or a negative code of store/rules.py.
    PRIMARY KEY (channel_id, name)
) WITHOUT ROWID;

CREATE TABLE talk_hour (
    channel_id INTEGER NOT NULL,
    day INTEGER NOT NULL,
    hour INTEGER NOT NULL,  -- 0 to 23, or -1 for lines that had left the log before this table came.
    lines INTEGER NOT NULL,
    PRIMARY KEY (channel_id, day, hour)
) WITHOUT ROWID;

CREATE INDEX log_kicks_and_topics ON log (channel_id) WHERE kind = 6 OR kind = 10;

CREATE TABLE stale_index (
    name TEXT NOT NULL,
    is_merging INTEGER NOT NULL,  -- A deletion during a merge gets a second row, for the next one.
    due INTEGER NOT NULL,
    PRIMARY KEY (name, is_merging)
) WITHOUT ROWID;

CREATE TABLE ai_request (
    day INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, purpose)
) WITHOUT ROWID;

CREATE TABLE ai_spending (
    day INTEGER NOT NULL,
    provider TEXT NOT NULL,
    model TEXT NOT NULL,
    calls INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (day, provider, model)
) WITHOUT ROWID;

CREATE TABLE ai_question (
    at REAL NOT NULL,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    address TEXT NOT NULL,
    proof TEXT NOT NULL  -- Of the asker's account; the address again for one who has none.
);

CREATE TABLE ai_exchange (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    at INTEGER NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    address TEXT NOT NULL,  -- A digest of the network, user name and host.
    services_key TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
    subject TEXT NOT NULL,  -- What was searched for; empty in conversation.
    citations TEXT NOT NULL  -- JSON: [[url, title, passage], ...].
);

CREATE INDEX ai_exchange_by_channel ON ai_exchange (channel_id, id);

CREATE TABLE command_category (name TEXT PRIMARY KEY COLLATE NOCASE) WITHOUT ROWID;

CREATE TABLE custom_command (
    key TEXT NOT NULL,  -- The name, without case or accents.
    name TEXT NOT NULL,
    is_action INTEGER NOT NULL,
    category TEXT NOT NULL REFERENCES command_category,
    template TEXT NOT NULL,  -- For an alias, the command that it stands for.
    folded TEXT NOT NULL,
    owner_id INTEGER REFERENCES account ON DELETE SET NULL,
    created_at INTEGER NOT NULL,
    held INTEGER NOT NULL DEFAULT 0,
    hits INTEGER NOT NULL DEFAULT 0,
    channel_id INTEGER REFERENCES channel ON DELETE CASCADE,
    is_alias INTEGER NOT NULL DEFAULT 0
);

CREATE UNIQUE INDEX custom_command_by_key ON custom_command (key, coalesce(channel_id, 0));

CREATE TABLE responder (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    key TEXT NOT NULL,  -- The phrase, without case, accents or formatting.
    phrase TEXT NOT NULL,
    template TEXT NOT NULL,
    chance INTEGER NOT NULL,  -- In percent.
    hits INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (channel_id, key)
) WITHOUT ROWID;

CREATE TABLE announcement (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    key TEXT NOT NULL,  -- The name, without case or accents.
    name TEXT NOT NULL,
    template TEXT NOT NULL,
    seconds INTEGER NOT NULL,
    started_at INTEGER NOT NULL,  -- It is due at each multiple of `seconds` after this.
    PRIMARY KEY (channel_id, key)
) WITHOUT ROWID;

CREATE TABLE entry_message (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    template TEXT NOT NULL
);

CREATE TABLE factoid (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    key TEXT NOT NULL,  -- The keyword, without case or accents.
    keyword TEXT NOT NULL,
    value TEXT NOT NULL,
    folded TEXT NOT NULL,
    learnt_at INTEGER NOT NULL,
    hits INTEGER NOT NULL DEFAULT 0,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL, locked INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (channel_id, key)
);

CREATE TABLE factoid_version (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    key TEXT NOT NULL,
    keyword TEXT NOT NULL,
    value TEXT NOT NULL,
    learnt_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL
);

CREATE INDEX factoid_version_by_key ON factoid_version (channel_id, key);

CREATE TABLE filter (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- 'word', 'links', 'caps' or 'colours'.
    key TEXT NOT NULL,  -- A word, phrase or mask as it is compared. Empty for the other kinds.
    value TEXT NOT NULL,  -- The same as it was typed, or the percentage of capitals.
    action TEXT NOT NULL,
    PRIMARY KEY (channel_id, kind, key)
) WITHOUT ROWID;

CREATE TABLE draw (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    game TEXT NOT NULL,
    result TEXT NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL
);

CREATE INDEX draw_by_game ON draw (channel_id, game);

CREATE TABLE coin_count (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    heads INTEGER NOT NULL,
    tails INTEGER NOT NULL
);

CREATE TABLE poll (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    question TEXT NOT NULL,
    closes_at INTEGER NOT NULL
);

CREATE TABLE poll_option (
    channel_id INTEGER NOT NULL REFERENCES poll ON DELETE CASCADE,
    number INTEGER NOT NULL,
    label TEXT NOT NULL,
    weight INTEGER NOT NULL,
    PRIMARY KEY (channel_id, number)
) WITHOUT ROWID;

CREATE TABLE ballot (
    channel_id INTEGER NOT NULL REFERENCES poll ON DELETE CASCADE,
    address TEXT NOT NULL,  -- user@host
    number INTEGER NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, address)
) WITHOUT ROWID;

CREATE TABLE karma (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    score INTEGER NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, nick_key)
) WITHOUT ROWID;

CREATE INDEX karma_by_score ON karma (channel_id, score);

CREATE TABLE ban (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- 'ban' or 'quiet'.
    target TEXT NOT NULL,  -- A mask, or `$a:` and a services account. Folded.
    letter TEXT NOT NULL,  -- With `entry`, the mode as this server spells it.
    entry TEXT NOT NULL,
    nick TEXT NOT NULL,  -- Who it was aimed at, if a nick was given.
    level INTEGER NOT NULL,
    reason TEXT NOT NULL,
    set_by TEXT NOT NULL,  -- An account's name, or '+Protect'.
    set_at INTEGER NOT NULL,
    ends_at INTEGER, mask TEXT NOT NULL DEFAULT '', seconds_left INTEGER, displaced TEXT NOT NULL DEFAULT '',  -- NULL: never.
    UNIQUE (channel_id, kind, target)
);

CREATE TABLE protect_limit (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    rule TEXT NOT NULL,
    most INTEGER NOT NULL,
    action TEXT NOT NULL,
    PRIMARY KEY (channel_id, rule)
) WITHOUT ROWID;

CREATE TABLE channel_lock (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    ends_at INTEGER NOT NULL,
    seconds_left INTEGER NOT NULL,
    modes TEXT NOT NULL  -- As MODE's parameters, such as '+imv ann'.
);

CREATE TABLE plugin_value (
    plugin TEXT NOT NULL,
    channel_id INTEGER NOT NULL,
    account_id INTEGER NOT NULL,
    network TEXT NOT NULL,
    services TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    key TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (plugin, channel_id, account_id, network, services, nick_key, key)
) WITHOUT ROWID;

CREATE TABLE plugin_table (
    name TEXT NOT NULL UNIQUE,
    plugin TEXT NOT NULL,
    person TEXT NOT NULL,
    blank TEXT NOT NULL,
    channel TEXT NOT NULL,
    channel_where TEXT NOT NULL
, secret TEXT NOT NULL DEFAULT '', private TEXT NOT NULL DEFAULT '');

CREATE TABLE quote_book (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    last_number INTEGER NOT NULL
);

CREATE TABLE quote (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    folded TEXT NOT NULL,
    added_at INTEGER NOT NULL,
    hits INTEGER NOT NULL DEFAULT 0,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    PRIMARY KEY (channel_id, number)
);

CREATE INDEX quote_search ON quote (channel_id, number, folded);

CREATE INDEX quote_by_hits ON quote (channel_id, hits DESC, number);

CREATE INDEX quote_by_nick ON quote (channel_id, nick_key, number);

CREATE VIRTUAL TABLE quote_trigrams USING fts5 (
    folded, content = '', columnsize = 0, detail = none, tokenize = 'trigram case_sensitive 1'
);

CREATE TRIGGER quote_added AFTER INSERT ON quote BEGIN
    INSERT INTO quote_trigrams (rowid, folded)
    VALUES ((new.channel_id << 32) + new.number, new.folded);
END;

CREATE TRIGGER quote_removed AFTER DELETE ON quote BEGIN
    INSERT INTO quote_trigrams (quote_trigrams, rowid, folded)
    VALUES ('delete', (old.channel_id << 32) + old.number, old.folded);
END;

CREATE TABLE reminder (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    network TEXT NOT NULL,
    channel_id INTEGER REFERENCES channel ON DELETE CASCADE,  -- NULL: left in private.
    text TEXT NOT NULL,
    urgent INTEGER NOT NULL,
    on_time INTEGER NOT NULL,  -- 0: it waits for a sign of life, even from somebody present.
    created_at REAL NOT NULL,
    due_at REAL NOT NULL,
    is_delay INTEGER NOT NULL,  -- `due_at` moves with the wall clock when that jumps.
    zone TEXT NOT NULL,
    minute INTEGER,  -- Of the day in that zone, if it repeats.
    weekday INTEGER,  -- Monday is 0, if it repeats weekly.
    sender_nick TEXT NOT NULL,
    sender_key TEXT NOT NULL,
    sender_services TEXT NOT NULL,
    sender_account INTEGER NOT NULL,
    target_nick TEXT NOT NULL,
    target_key TEXT NOT NULL,
    target_services TEXT NOT NULL,
    target_account INTEGER NOT NULL
, token INTEGER NOT NULL DEFAULT 0, sender_address TEXT NOT NULL DEFAULT '', rule TEXT NOT NULL DEFAULT '');

CREATE TABLE zone (
    id INTEGER PRIMARY KEY,
    network TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,
    account_id INTEGER NOT NULL,
    name TEXT NOT NULL
);

CREATE TRIGGER zone_of_deleted_account AFTER DELETE ON account BEGIN
    DELETE FROM zone WHERE account_id = old.id;
END;

CREATE TABLE feed (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,  -- Without case or accents.
    url TEXT NOT NULL,  -- Its path or query may hold a token: only managers see those.
    interval_minutes INTEGER NOT NULL,
    max_items INTEGER NOT NULL,
    enabled INTEGER NOT NULL DEFAULT 1,
    title TEXT NOT NULL DEFAULT '',
    primed INTEGER NOT NULL DEFAULT 0,  -- Until then, a good poll announces nothing.
    polled_at INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,  -- In a row.
    error TEXT NOT NULL DEFAULT '',  -- The last one's code, such as `timeout` or `http_404`.
    etag TEXT NOT NULL DEFAULT '',
    last_modified TEXT NOT NULL DEFAULT '', encoding TEXT NOT NULL DEFAULT '', format TEXT NOT NULL DEFAULT '', word_filter TEXT NOT NULL DEFAULT '', skipped INTEGER NOT NULL DEFAULT 0,
    UNIQUE (channel_id, name_key),
    UNIQUE (channel_id, url)
);

CREATE TABLE feed_seen (
    feed_id INTEGER NOT NULL REFERENCES feed ON DELETE CASCADE,
    mark INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (feed_id, mark)
) WITHOUT ROWID;

CREATE TABLE feed_waiting (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    feed_id INTEGER NOT NULL REFERENCES feed ON DELETE CASCADE,
    title TEXT NOT NULL,
    link TEXT NOT NULL
, token INTEGER NOT NULL DEFAULT 0);

CREATE INDEX feed_waiting_by_feed ON feed_waiting (feed_id);

CREATE TABLE feed_limit (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    gap_minutes INTEGER NOT NULL,
    daily INTEGER NOT NULL
);

CREATE TABLE feed_slot (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    feed_id INTEGER NOT NULL,
    at REAL NOT NULL
);

CREATE INDEX feed_slot_by_channel ON feed_slot (channel_id);

CREATE TABLE script_document (
    name TEXT PRIMARY KEY,
    document TEXT
);

CREATE TABLE selfcare (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    seen_key TEXT NOT NULL,
    stays_out INTEGER NOT NULL,
    stays_deopped INTEGER NOT NULL
);

CREATE TABLE staff_channel (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    staff_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE
);

CREATE TABLE alert (
    id INTEGER PRIMARY KEY,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    action TEXT NOT NULL,
    people TEXT NOT NULL,
    why TEXT NOT NULL,
    is_urgent INTEGER NOT NULL
);

CREATE INDEX alert_by_channel ON alert (channel_id);

CREATE TABLE person_record (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    at INTEGER NOT NULL,
    origin TEXT NOT NULL,  -- 'note', 'staff' or 'bot'. Each has its own limit.
    action TEXT NOT NULL,
    nick TEXT NOT NULL,
    nick_key TEXT NOT NULL,
    address TEXT NOT NULL,  -- `user@host`, folded, or ''.
    services TEXT NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE INDEX person_record_by_channel ON person_record (channel_id, origin);

CREATE TABLE hailo_line (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    number INTEGER NOT NULL,  -- Rises within the channel.
    fingerprint INTEGER NOT NULL,  -- Of the folded words: a repeated line is learned once.
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,  -- The speaker's services account, folded, or ''.
    account_id INTEGER NOT NULL,  -- The bot account that they had logged in to, or 0.
    text TEXT NOT NULL, at INTEGER,
    PRIMARY KEY (channel_id, number),
    UNIQUE (channel_id, fingerprint)
) WITHOUT ROWID;

CREATE TABLE hailo_word (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    word TEXT NOT NULL,  -- Folded.
    follower INTEGER NOT NULL,  -- A hash of the next word, so that a random seek finds any.
    number INTEGER NOT NULL,
    PRIMARY KEY (channel_id, word, follower, number)
) WITHOUT ROWID;

CREATE TABLE hailo_chatter (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    percent INTEGER NOT NULL
);

CREATE TABLE hailo_ignored (
    network TEXT NOT NULL, nick_key TEXT NOT NULL, PRIMARY KEY (network, nick_key)
) WITHOUT ROWID;

CREATE INDEX hailo_line_by_age ON hailo_line (at) WHERE at IS NOT NULL;

INSERT INTO revision VALUES (0);
INSERT INTO migration VALUES ('council', 1);
INSERT INTO migration VALUES ('custom', 2);
INSERT INTO migration VALUES ('factoids', 2);
INSERT INTO migration VALUES ('filters', 1);
INSERT INTO migration VALUES ('games', 1);
INSERT INTO migration VALUES ('karma', 1);
INSERT INTO migration VALUES ('moderation', 3);
INSERT INTO migration VALUES ('plugins', 2);
INSERT INTO migration VALUES ('quotes', 1);
INSERT INTO migration VALUES ('reminders', 3);
INSERT INTO migration VALUES ('rss', 3);
INSERT INTO migration VALUES ('scriptdryrun', 1);
INSERT INTO migration VALUES ('selfcare', 1);
INSERT INTO migration VALUES ('services.ai', 1);
INSERT INTO migration VALUES ('staff', 1);
INSERT INTO migration VALUES ('talkers', 2);
INSERT INTO command_category VALUES ('General');

PRAGMA user_version = 18;
