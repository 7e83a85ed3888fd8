-- +goose Up

-- A ledger is always replayed whole, so it is one value. Each column holds JSON.
CREATE TABLE portfolios (
    account_id TEXT NOT NULL REFERENCES accounts,
    name       TEXT NOT NULL,
    summary    TEXT NOT NULL,
    skipped    TEXT NOT NULL,
    entries    TEXT NOT NULL,
    PRIMARY KEY (account_id, name)
);
