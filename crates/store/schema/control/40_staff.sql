-- Staff, their sign-ins, and what they ask a second person to approve.

CREATE TABLE staff (
    id                uuid PRIMARY KEY,
    -- In lower case.
    email             text NOT NULL UNIQUE,
    name              text NOT NULL,
    roles             text[] NOT NULL,
    -- Argon2id. NULL for a sandbox's people, who cannot sign in with a password.
    password_hash     text,
    disabled          boolean NOT NULL DEFAULT false,
    created_at        timestamptz NOT NULL DEFAULT now(),
    last_signed_in_at timestamptz
);

-- The API's Person.
CREATE FUNCTION person(of_staff uuid) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('id', id, 'name', name) FROM staff WHERE id = of_staff
$$;

CREATE TABLE staff_tokens (
    digest     bytea PRIMARY KEY,
    staff_id   uuid NOT NULL REFERENCES staff,
    -- NULL for a sandbox's.
    expires_at timestamptz
);
CREATE INDEX ON staff_tokens (staff_id);

-- Tries since the last success. Unknown addresses are counted too, so that throttling does not tell them apart.
CREATE TABLE password_attempts (
    email_digest bytea PRIMARY KEY,
    attempts     integer NOT NULL,
    last_at      timestamptz NOT NULL
);

CREATE TABLE approvals (
    id              uuid PRIMARY KEY,
    kind            text NOT NULL,
    tenant_id       uuid REFERENCES tenants,
    -- The account that the change is about, whose holder cannot decide it.
    account_id      uuid REFERENCES staff,
    summary         text NOT NULL,
    details         text[] NOT NULL,
    reason          text,
    -- What to do once approved. Sealed, since it may hold a secret, and cleared when no longer needed.
    proposal        bytea,
    requested_by    uuid NOT NULL REFERENCES staff,
    requested_at    timestamptz NOT NULL DEFAULT now(),
    expires_at      timestamptz NOT NULL,
    -- Read it through approval_states, which does not wait for a job to notice a lapse.
    verdict         text CHECK (verdict IN ('approved', 'denied', 'withdrawn', 'lapsed')),
    decided_by      uuid REFERENCES staff CHECK (decided_by <> requested_by),
    decided_at      timestamptz,
    decision_reason text
);
CREATE INDEX ON approvals (requested_by, id);
CREATE INDEX ON approvals (expires_at) WHERE verdict IS NULL;

CREATE VIEW approval_states AS
    SELECT *, coalesce(verdict, CASE WHEN expires_at <= clock_timestamp() THEN 'lapsed' ELSE 'pending' END) AS state,
           kind = 'key' AND proposal IS NOT NULL AND coalesce(verdict = 'approved' AND decided_at > now() - interval '1 day', false) AS collectable
    FROM approvals;

-- Tenants that have ever had a key or a token issuer. Rows stay, so revoking everything does not make the next key a first one.
CREATE TABLE credentialed_tenants (
    tenant_id uuid PRIMARY KEY REFERENCES tenants
);

CREATE TABLE break_glass (
    id         uuid PRIMARY KEY REFERENCES approvals,
    scopes     text[] NOT NULL,
    ticket     text NOT NULL,
    seconds    integer NOT NULL CHECK (seconds > 0),
    -- The first read.
    started_at timestamptz,
    reads      integer NOT NULL DEFAULT 0,
    ended_at   timestamptz,
    -- Whether the audit trail has the entry that closes it.
    closed     boolean NOT NULL DEFAULT false
);
CREATE INDEX ON break_glass (id) WHERE NOT closed;

-- The state follows from the clock at the moment of asking, so no job has to run for a session to end.
CREATE VIEW break_glass_states AS
    SELECT b.*, tenant_id, reason, requested_by, requested_at, decided_by, decided_at, decision_reason,
           coalesce(ended_at, deadline) AS ends_at,
           CASE WHEN ended_at IS NOT NULL OR a.state = 'withdrawn' THEN 'ended'
                WHEN a.state = 'pending' THEN 'awaiting_approval'
                WHEN a.state <> 'approved' THEN a.state
                WHEN deadline <= clock_timestamp() THEN 'expired'
                WHEN started_at IS NOT NULL THEN 'active'
                WHEN decided_at + interval '1 hour' <= clock_timestamp() THEN 'lapsed'
                ELSE 'approved' END AS state
    FROM break_glass b JOIN approval_states a USING (id),
         LATERAL (SELECT started_at + make_interval(secs => seconds) AS deadline) clock;

GRANT SELECT, INSERT, UPDATE ON staff, approvals, break_glass TO bulkhead_serving;
GRANT SELECT, INSERT, UPDATE, DELETE ON staff_tokens, password_attempts TO bulkhead_serving;
GRANT SELECT, INSERT ON credentialed_tenants TO bulkhead_serving;
GRANT SELECT ON approval_states, break_glass_states TO bulkhead_serving;
