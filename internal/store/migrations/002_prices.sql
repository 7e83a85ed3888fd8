-- +goose Up

CREATE TABLE price_series (
    owner_id       TEXT NOT NULL REFERENCES owners,
    symbol         TEXT NOT NULL,
    -- The length of a bar: 86400 for a daily series.
    seconds        BIGINT NOT NULL,
    source         TEXT NOT NULL,
    adjustment     TEXT NOT NULL,
    -- The last day whose splits the prices reflect, or '' if they reflect none.
    splits_through TEXT NOT NULL,
    bars           BIGINT NOT NULL,
    first_at       BIGINT NOT NULL,
    last_at        BIGINT NOT NULL,
    hash           TEXT NOT NULL,
    updated_at     BIGINT NOT NULL,
    PRIMARY KEY (owner_id, symbol, seconds)
);

-- A block holds the bars of one fixed span of time. internal/market/block.go has the encoding.
CREATE TABLE price_blocks (
    owner_id TEXT NOT NULL,
    symbol   TEXT NOT NULL,
    seconds  BIGINT NOT NULL,
    span     BIGINT NOT NULL,
    digest   BYTEA NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (owner_id, symbol, seconds, span),
    FOREIGN KEY (owner_id, symbol, seconds) REFERENCES price_series ON DELETE CASCADE
);

CREATE TABLE corporate_actions (
    owner_id       TEXT NOT NULL REFERENCES owners,
    symbol         TEXT NOT NULL,
    kind           TEXT NOT NULL,
    ex_date        TEXT NOT NULL,
    -- A dividend, as its source gave it.
    amount         TEXT NOT NULL,
    splits_through TEXT NOT NULL,
    -- A split. Two numbers, since 1 for 3 has no exact decimal.
    new_shares     TEXT NOT NULL,
    old_shares     TEXT NOT NULL,
    PRIMARY KEY (owner_id, symbol, kind, ex_date)
);
