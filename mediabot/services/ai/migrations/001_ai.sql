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
