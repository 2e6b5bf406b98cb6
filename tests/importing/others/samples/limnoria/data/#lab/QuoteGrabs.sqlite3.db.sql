BEGIN TRANSACTION;
CREATE TABLE quotegrabs (
                          id INTEGER PRIMARY KEY,
                          nick BLOB,
                          hostmask TEXT,
                          added_by TEXT,
                          added_at TIMESTAMP,
                          quote TEXT
                          );
INSERT INTO "quotegrabs" VALUES(1,'ben','ben!~ben@127.0.0.1','ann!~ann@127.0.0.1',1782943182,'<ben> voiced now');
COMMIT;
