-- +goose Up

-- One row. Profiles remember the id, so that a credential is never offered to another database.
CREATE TABLE installation (
    id           TEXT PRIMARY KEY,
    session_key  BYTEA NOT NULL,
    -- Derives the successors of other people's clients' refresh tokens.
    rotation_key BYTEA NOT NULL
);

CREATE TABLE owners (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE,
    wrapped_key   TEXT NOT NULL,
    sealed_totp   BYTEA NOT NULL,
    uses_key_file BOOLEAN NOT NULL DEFAULT false,
    ordinal       BIGINT NOT NULL UNIQUE,
    created_at    BIGINT NOT NULL
);

CREATE TABLE sealed_secrets (
    owner_id    TEXT NOT NULL REFERENCES owners,
    binding     TEXT NOT NULL,
    by_data_key BYTEA NOT NULL,
    by_key_file BYTEA,
    PRIMARY KEY (owner_id, binding)
);

CREATE TABLE recovery_codes (
    owner_id TEXT NOT NULL REFERENCES owners,
    digest   TEXT NOT NULL,
    PRIMARY KEY (owner_id, digest)
);

CREATE TABLE spent_totp_steps (
    owner_id TEXT NOT NULL REFERENCES owners,
    step     BIGINT NOT NULL,
    PRIMARY KEY (owner_id, step)
);

CREATE TABLE guess_throttles (
    bucket    TEXT PRIMARY KEY,
    failures  BIGINT NOT NULL,
    failed_at BIGINT NOT NULL
);

CREATE TABLE sessions (
    id             TEXT PRIMARY KEY,
    owner_id       TEXT NOT NULL REFERENCES owners,
    kind           TEXT NOT NULL,
    label          TEXT NOT NULL,
    token_digest   TEXT UNIQUE,
    handoff_digest TEXT UNIQUE,
    created_at     BIGINT NOT NULL,
    seen_at        BIGINT NOT NULL,
    expires_at     BIGINT NOT NULL,
    ended_at       BIGINT,
    ended_reason   TEXT NOT NULL DEFAULT ''
);
CREATE INDEX sessions_by_owner ON sessions (owner_id, created_at, id);

CREATE TABLE accounts (
    id         TEXT PRIMARY KEY,
    owner_id   TEXT NOT NULL REFERENCES owners,
    name       TEXT NOT NULL,
    mode       TEXT NOT NULL,
    strategy   TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (owner_id, name)
);

CREATE TABLE grants (
    id             TEXT PRIMARY KEY,
    owner_id       TEXT NOT NULL REFERENCES owners,
    account_id     TEXT NOT NULL REFERENCES accounts,
    session_id     TEXT NOT NULL REFERENCES sessions,
    client_id      TEXT NOT NULL,
    -- The /mcp URL for another's client, and empty for pfin's own.
    resource       TEXT NOT NULL DEFAULT '',
    agent          TEXT NOT NULL,
    scopes         TEXT NOT NULL,
    limits         TEXT NOT NULL,
    life_hours     BIGINT NOT NULL,
    -- 0 until the client collects the grant; until then it expires with its code.
    generation     BIGINT NOT NULL,
    created_at     BIGINT NOT NULL,
    expires_at     BIGINT NOT NULL,
    used_at        BIGINT,
    rotated_at     BIGINT,
    revoked_at     BIGINT,
    revoked_reason TEXT NOT NULL DEFAULT ''
);
CREATE INDEX grants_by_owner ON grants (owner_id, created_at, id);
CREATE INDEX grants_by_session ON grants (session_id);

-- Spent capabilities stay while their grant lives, so that a replay is recognised.
CREATE TABLE capabilities (
    digest     TEXT PRIMARY KEY,
    grant_id   TEXT NOT NULL REFERENCES grants,
    generation BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX capabilities_by_expiry ON capabilities (expires_at);

CREATE TABLE access_tokens (
    digest     TEXT PRIMARY KEY,
    grant_id   TEXT NOT NULL REFERENCES grants,
    expires_at BIGINT NOT NULL
);
CREATE INDEX access_tokens_by_expiry ON access_tokens (expires_at);

CREATE TABLE consent_requests (
    id            TEXT PRIMARY KEY,
    ask           TEXT NOT NULL,
    source        TEXT NOT NULL,
    status        TEXT NOT NULL,
    -- The authorization code's or the device code's.
    code_digest   TEXT UNIQUE,
    user_code     TEXT UNIQUE,
    poll_interval BIGINT NOT NULL,
    polled_at     BIGINT,
    grant_id      TEXT REFERENCES grants,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX consent_requests_by_expiry ON consent_requests (expires_at);

CREATE TABLE audit_entries (
    owner_id   TEXT NOT NULL,
    seq        BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    actor_kind TEXT NOT NULL,
    actor_id   TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    account_id TEXT NOT NULL,
    action     TEXT NOT NULL,
    effect     TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    detail     TEXT NOT NULL,
    hash       TEXT NOT NULL,
    PRIMARY KEY (owner_id, seq)
);
