BEGIN TRANSACTION;
CREATE TABLE factoids (
                          id INTEGER PRIMARY KEY,
                          added_by TEXT,
                          added_at TIMESTAMP,
                          fact TEXT UNIQUE ON CONFLICT REPLACE,
                          locked BOOLEAN
                          );
INSERT INTO "factoids" VALUES(1,'ann',1782943182,'a bird',1);
INSERT INTO "factoids" VALUES(2,'ann',1782943183,'wise',1);
INSERT INTO "factoids" VALUES(3,'ann',1782943183,'yes',0);
CREATE TABLE keys (
                          id INTEGER PRIMARY KEY,
                          key TEXT UNIQUE ON CONFLICT REPLACE
                          );
INSERT INTO "keys" VALUES(1,'owl');
INSERT INTO "keys" VALUES(2,'two words');
CREATE TABLE relations (
                          id INTEGER PRIMARY KEY,
                          key_id INTEGER,
                          fact_id INTEGER,
                          usage_count INTEGER
                          );
INSERT INTO "relations" VALUES(1,1,1,0);
INSERT INTO "relations" VALUES(2,1,2,0);
INSERT INTO "relations" VALUES(3,2,3,0);
COMMIT;
