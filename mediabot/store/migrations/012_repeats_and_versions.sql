-- A refusal that is repeated is counted on its first record. See store/audit.py.
ALTER TABLE audit ADD COLUMN times INTEGER NOT NULL DEFAULT 1;
ALTER TABLE audit ADD COLUMN last_at INTEGER NOT NULL DEFAULT 0;  -- Of the latest repeat, or 0.
CREATE INDEX audit_by_actor ON audit (actor, at);
