-- What gateways publish about their traffic. None of it is money owed, and old rows are swept away.

-- The calls open now. A row for each gateway, tenant, provider and lane: always sum.
CREATE VIEW tenant_load AS
    SELECT gateways.id AS gateway_id, entry.*
    FROM gateways, jsonb_to_recordset(load) AS entry (
        tenant_id uuid, provider text, lane text, running integer, held numeric, depth integer, oldest_ms integer)
    WHERE expires_at > now();

CREATE TABLE traffic_minutes (
    tenant_id    uuid NOT NULL,
    minute       timestamptz NOT NULL,
    -- Empty for calls refused before they were routed.
    provider     text NOT NULL,
    lane         text NOT NULL,
    -- Calls that ended at this provider, and their tokens and total wait.
    calls        bigint NOT NULL,
    tokens       bigint NOT NULL,
    wait_ms      bigint NOT NULL,
    -- Calls that a limit or a full queue refused.
    throttled    bigint NOT NULL,
    -- The longest that any call had been waiting, and the deepest queue, during the minute.
    oldest_ms    integer NOT NULL,
    depth        integer NOT NULL,
    -- Tries at the provider: all, those that failed, those of them that were 429s, and those that moved on to another.
    attempts     bigint NOT NULL,
    errors       bigint NOT NULL,
    rate_limited bigint NOT NULL,
    failovers    bigint NOT NULL,
    -- Total time until each try's response began.
    attempt_ms   bigint NOT NULL,
    PRIMARY KEY (tenant_id, minute, provider, lane)
) WITH (fillfactor = 85);
CREATE INDEX ON traffic_minutes (minute);

-- Requests that ended before any provider was called, so that support can find them by id.
CREATE TABLE refusals (
    id             uuid PRIMARY KEY,
    -- NULL when the credential named nobody.
    tenant_id      uuid,
    occurred_at    timestamptz NOT NULL,
    project_id     uuid,
    user_id        uuid,
    key_id         uuid,
    -- Only a configured model's name, never text from the request.
    model          text,
    endpoint       text,
    lane           text NOT NULL,
    status         integer NOT NULL,
    code           text NOT NULL,
    -- Holds no content and names no other tenant.
    message        text NOT NULL,
    -- A LimitBreach.
    breach         jsonb,
    queue_ms       integer NOT NULL,
    policy_version bigint
);
CREATE INDEX ON refusals (tenant_id, id);
CREATE INDEX ON refusals (occurred_at);
CREATE INDEX ON refusals (occurred_at) WHERE breach IS NOT NULL;

-- Calls tied together by a run id. The first call fixes the scope; later ones can only narrow it.
CREATE TABLE runs (
    tenant_id    uuid NOT NULL,
    id           text NOT NULL,
    workspace_id uuid NOT NULL,
    user_id      uuid,
    started_at   timestamptz NOT NULL,
    last_step_at timestamptz NOT NULL,
    steps        integer NOT NULL,
    steps_max    bigint,
    deadline     timestamptz,
    tools        text[],
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX ON runs (last_step_at);

GRANT SELECT, INSERT, UPDATE, DELETE ON traffic_minutes, refusals, runs TO bulkhead_serving;
GRANT SELECT ON tenant_load TO bulkhead_serving;
