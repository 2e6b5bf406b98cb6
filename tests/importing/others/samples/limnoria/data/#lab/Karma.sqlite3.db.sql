BEGIN TRANSACTION;
CREATE TABLE karma (
                          id INTEGER PRIMARY KEY,
                          name TEXT,
                          normalized TEXT UNIQUE ON CONFLICT IGNORE,
                          added INTEGER,
                          subtracted INTEGER
                          );
INSERT INTO "karma" VALUES(1,'ben','ben',2,0);
INSERT INTO "karma" VALUES(2,'c sharp','c sharp',0,1);
COMMIT;
