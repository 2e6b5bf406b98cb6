-- The last migration of each owner of tables other than the core: a feature or a service.
CREATE TABLE migration (owner TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;

-- A file of format 9 already holds what these owners' first migrations make. A new file does not.
WITH adopted (owner, first_table) AS (VALUES
    ('council', 'ai_question'),
    ('custom', 'command_category'),
    ('factoids', 'factoid'),
    ('games', 'draw'),
    ('karma', 'karma'),
    ('moderation', 'ban'),
    ('quotes', 'quote_book'),
    ('reminders', 'reminder'),
    ('rss', 'feed'),
    ('services.ai', 'ai_request'),
    ('talkers', 'hailo_line')
)
INSERT INTO migration SELECT owner, 1 FROM adopted JOIN sqlite_schema ON name = first_table;
