-- A Hailo brain is the lines that one channel taught it, so that each can be unlearned exactly.
CREATE TABLE hailo_line (
    channel_id INTEGER NOT NULL REFERENCES channel ON DELETE CASCADE,
    number INTEGER NOT NULL,  -- Rises within the channel.
    fingerprint INTEGER NOT NULL,  -- Of the folded words: a repeated line is learned once.
    nick_key TEXT NOT NULL,
    services TEXT NOT NULL,  -- The speaker's services account, folded, or ''.
    account_id INTEGER NOT NULL,  -- The bot account that they had logged in to, or 0.
    text TEXT NOT NULL,
    PRIMARY KEY (channel_id, number),
    UNIQUE (channel_id, fingerprint)
) WITHOUT ROWID;

-- Finds the lines that hold a word, or a pair of words.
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
