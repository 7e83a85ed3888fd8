-- +goose Up

-- A day is stored as a calendar.Date. Columns named for a Go type hold its JSON.

CREATE TABLE account_states (
    account_id  TEXT PRIMARY KEY REFERENCES accounts,
    revision    BIGINT NOT NULL,
    halt_reason TEXT NOT NULL,
    -- When the pipeline should next look at it. NULL while there is nothing to do.
    due_at      BIGINT,
    nudges      BIGINT NOT NULL,
    -- Why the last look fell short.
    problem     TEXT NOT NULL,
    locked      BOOLEAN NOT NULL
);

-- The settings after each change, which undo and catch-up read.
CREATE TABLE account_revisions (
    account_id TEXT NOT NULL REFERENCES accounts,
    revision   BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    settings   TEXT NOT NULL,
    PRIMARY KEY (account_id, revision)
);

CREATE TABLE answered_requests (
    account_id  TEXT NOT NULL REFERENCES accounts,
    request_id  TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    answer      TEXT NOT NULL,
    PRIMARY KEY (account_id, request_id)
);

-- A book sums its ledger, so that reading it costs the same however long that is.
CREATE TABLE books (
    id        TEXT PRIMARY KEY,
    owner_id  TEXT NOT NULL REFERENCES owners,
    cash      TEXT NOT NULL,
    equity    TEXT NOT NULL,
    priced_on BIGINT NOT NULL,
    day       BIGINT NOT NULL,
    deposited TEXT NOT NULL,
    flow      TEXT NOT NULL,
    entries   BIGINT NOT NULL,
    holdings  TEXT NOT NULL
);

CREATE TABLE ledger_entries (
    book_id  TEXT NOT NULL,
    seq      BIGINT NOT NULL,
    day      BIGINT NOT NULL,
    kind     TEXT NOT NULL,
    symbol   TEXT NOT NULL,
    quantity TEXT NOT NULL,
    cash     TEXT NOT NULL,
    order_id TEXT NOT NULL,
    PRIMARY KEY (book_id, seq)
);
CREATE INDEX ledger_entries_by_symbol ON ledger_entries (book_id, symbol, day);

CREATE TABLE book_closes (
    book_id TEXT NOT NULL,
    day     BIGINT NOT NULL,
    equity  TEXT NOT NULL,
    flow    TEXT NOT NULL,
    stale   BOOLEAN NOT NULL,
    PRIMARY KEY (book_id, day)
);

-- The simulator's side of an order.
CREATE TABLE paper_orders (
    id         TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts,
    working    BOOLEAN NOT NULL,
    seq        BIGINT NOT NULL,
    trade_on   BIGINT NOT NULL,
    planned    TEXT NOT NULL,
    execution  TEXT NOT NULL
);
CREATE INDEX paper_orders_working ON paper_orders (account_id, working);

-- pfin's side of an order, at any broker. Its id is the broker's client order id.
CREATE TABLE orders (
    id               TEXT PRIMARY KEY,
    account_id       TEXT NOT NULL REFERENCES accounts,
    seq              BIGINT NOT NULL,
    mode             TEXT NOT NULL,
    proposal_id      TEXT NOT NULL,
    run              BIGINT NOT NULL,
    trade_on         BIGINT NOT NULL,
    symbol           TEXT NOT NULL,
    working          BOOLEAN NOT NULL,
    cancel_requested BOOLEAN NOT NULL,
    planned          TEXT NOT NULL,
    execution        TEXT NOT NULL,
    created_at       BIGINT NOT NULL,
    UNIQUE (account_id, seq)
);
CREATE INDEX orders_working ON orders (account_id, working, seq);
CREATE INDEX orders_by_trade_day ON orders (account_id, trade_on, seq);
CREATE INDEX orders_by_origin ON orders (account_id, proposal_id, run, seq);

-- The key is what makes a run happen once per account and day.
CREATE TABLE pipeline_runs (
    account_id TEXT NOT NULL REFERENCES accounts,
    day        BIGINT NOT NULL,
    mode       TEXT NOT NULL,
    on_time    BOOLEAN NOT NULL,
    proves     BOOLEAN NOT NULL,
    -- What a rebalance aimed at. Empty if none was due.
    aim        TEXT NOT NULL,
    complete   BOOLEAN NOT NULL,
    equity     TEXT NOT NULL,
    notes      TEXT NOT NULL,
    PRIMARY KEY (account_id, day)
);

CREATE TABLE broker_links (
    account_id TEXT NOT NULL REFERENCES accounts,
    mode       TEXT NOT NULL,
    broker_id  TEXT NOT NULL,
    number     TEXT NOT NULL,
    linked_at  BIGINT NOT NULL,
    PRIMARY KEY (account_id, mode),
    UNIQUE (mode, broker_id)
);

CREATE TABLE proposals (
    id         TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts,
    agent      TEXT NOT NULL,
    status     TEXT NOT NULL,
    rationale  TEXT NOT NULL,
    planned    TEXT NOT NULL,
    tolerance  DOUBLE PRECISION NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX proposals_by_account ON proposals (account_id, created_at, id);

CREATE TABLE forecasts (
    account_id TEXT NOT NULL REFERENCES accounts,
    revision   BIGINT NOT NULL,
    matures_on BIGINT NOT NULL,
    scored_on  BIGINT NOT NULL,
    forecast   TEXT NOT NULL,
    PRIMARY KEY (account_id, revision)
);
CREATE INDEX forecasts_by_scoring ON forecasts (account_id, scored_on, matures_on);

CREATE TABLE feedback (
    id         TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts,
    at         BIGINT NOT NULL,
    feedback   TEXT NOT NULL
);
CREATE INDEX feedback_by_account ON feedback (account_id, at, id);
