-- Only what somebody has chosen. A language is the code that names its catalogues.
CREATE TABLE account_language (
    account_id INTEGER PRIMARY KEY REFERENCES account ON DELETE CASCADE,
    language TEXT NOT NULL
);

-- French is not here: it is the flag +LangFR.
CREATE TABLE channel_language (
    channel_id INTEGER PRIMARY KEY REFERENCES channel ON DELETE CASCADE,
    language TEXT NOT NULL
);
