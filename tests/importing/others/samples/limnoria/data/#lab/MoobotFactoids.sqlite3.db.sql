BEGIN TRANSACTION;
CREATE TABLE factoids (
                          key TEXT PRIMARY KEY,
                          created_by INTEGER,
                          created_at TIMESTAMP,
                          modified_by INTEGER,
                          modified_at TIMESTAMP,
                          locked_at TIMESTAMP,
                          locked_by INTEGER,
                          last_requested_by TEXT,
                          last_requested_at TIMESTAMP,
                          fact TEXT,
                          requested_count INTEGER
                          );
INSERT INTO "factoids" VALUES('lark',1,1782943183,NULL,NULL,NULL,NULL,NULL,NULL,'an early bird',0);
INSERT INTO "factoids" VALUES('moo',1,1782943184,NULL,NULL,NULL,NULL,NULL,NULL,'<reply>moo to you',0);
COMMIT;
