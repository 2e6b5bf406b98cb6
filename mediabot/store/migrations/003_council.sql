-- A `day` is a UTC day, counted from 1970.

-- What counts against the daily budget: one for each question, or other use of a model.
CREATE TABLE ai_request (
    day INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (day, purpose)
) WITHOUT ROWID;

-- The HTTP calls that those requests took.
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
