-- +goose Up

CREATE TABLE artifacts (
    account_id  TEXT NOT NULL REFERENCES accounts,
    hash        TEXT NOT NULL,
    is_dataset  BOOLEAN NOT NULL,
    -- The grant whose storage it uses, or nothing for the owner.
    grant_id    TEXT NOT NULL,
    bytes       BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    description TEXT NOT NULL,
    content     BYTEA NOT NULL,
    PRIMARY KEY (account_id, hash)
);
CREATE INDEX artifacts_by_grant ON artifacts (account_id, grant_id, bytes);
CREATE INDEX artifacts_by_age ON artifacts (account_id, created_at, hash);

-- River only carries a job's id to a worker. This row is the truth.
CREATE TABLE jobs (
    id           TEXT PRIMARY KEY,
    account_id   TEXT NOT NULL REFERENCES accounts,
    operation    TEXT NOT NULL,
    state        TEXT NOT NULL,
    attempts     BIGINT NOT NULL,
    author_kind  TEXT NOT NULL,
    author_id    TEXT NOT NULL,
    author_name  TEXT NOT NULL,
    submitted_at BIGINT NOT NULL,
    ended_at     BIGINT,
    handle       TEXT NOT NULL,
    error        TEXT,
    input        TEXT NOT NULL
);
CREATE INDEX jobs_by_account ON jobs (account_id, submitted_at, id);
CREATE INDEX jobs_unfinished ON jobs (account_id) WHERE ended_at IS NULL;
