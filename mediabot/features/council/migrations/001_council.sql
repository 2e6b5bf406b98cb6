-- Who asked today, for the limits. It holds digests, and neither text nor nick.
CREATE TABLE ai_question (
    at REAL NOT NULL,
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    address TEXT NOT NULL,
    proof TEXT NOT NULL  -- Of the asker's account; the address again for one who has none.
);

-- Each channel's memory: delivered answers, with their questions.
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
