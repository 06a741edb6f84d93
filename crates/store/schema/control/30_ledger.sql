-- The ledger and the rollups folded from it. Read figures through the views usage_days and spend_days:
-- they add the events not yet folded, so they always equal the ledger.

CREATE TABLE ledger (
    tenant_id        uuid NOT NULL,
    -- When the call arrived, which decides its period and its price version.
    occurred_at      timestamptz NOT NULL,
    -- For a call, its request id.
    id               uuid NOT NULL,
    -- The day of occurred_at in the tenant's time zone.
    day              date NOT NULL,
    kind             text NOT NULL,
    corrects         uuid,
    workspace_id     uuid NOT NULL,
    project_id       uuid NOT NULL,
    user_id          uuid,
    key_id           uuid,
    model            text NOT NULL,
    provider         text NOT NULL,
    -- The tenant's own provider key, when the call used one; such a call has no cost.
    provider_key_id  uuid,
    price_id         uuid NOT NULL,
    -- Which rates of that price version applied (Tariff::name).
    rate             text NOT NULL,
    endpoint         text NOT NULL,
    lane             text NOT NULL,
    input            bigint NOT NULL,
    cached_input     bigint NOT NULL,
    cache_write      bigint NOT NULL,
    cache_write_long bigint NOT NULL,
    output           bigint NOT NULL,
    reasoning        bigint NOT NULL,
    cost             numeric NOT NULL,
    charge           numeric NOT NULL,
    estimated        boolean NOT NULL,
    outcome          text NOT NULL,
    queue_ms         integer NOT NULL,
    -- The limit that last kept the call waiting, as "level:kind".
    waited_for       text,
    provider_ms      integer NOT NULL,
    -- A list of Attempt; NULL when the only one succeeded.
    attempts         jsonb,
    policy_version   bigint NOT NULL,
    run_id           text,
    -- Each writer commits its batches in order, so (writer, batch) is a safe cursor for folding.
    writer           uuid NOT NULL,
    batch            bigint NOT NULL,
    PRIMARY KEY (tenant_id, occurred_at, id)
) PARTITION BY RANGE (occurred_at);
CREATE INDEX ON ledger (id);
CREATE INDEX ON ledger (writer, batch);

CREATE FUNCTION ensure_ledger_months(first timestamptz, last timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp SET timezone = 'UTC' AS $$
DECLARE month timestamptz; name text;
BEGIN
    FOR month IN SELECT generate_series(date_trunc('month', first), last, '1 month') LOOP
        name := 'ledger_' || to_char(month, 'YYYY_MM');
        CONTINUE WHEN to_regclass(name) IS NOT NULL;
        PERFORM pg_advisory_xact_lock(hashtext('ledger months'));
        BEGIN
            -- Attaching takes a weaker lock than CREATE ... PARTITION OF, so writers are not held up.
            EXECUTE format('CREATE TABLE %I (LIKE ledger)', name);
            EXECUTE format('ALTER TABLE ledger ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
                           name, month, month + interval '1 month');
        EXCEPTION WHEN duplicate_table THEN NULL;
        END;
    END LOOP;
END $$;

-- One row for each running gateway. Deleting it reclaims the gateway's leases.
CREATE TABLE gateways (
    id         uuid PRIMARY KEY,
    started_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    -- Rises with each lease request, so that one which arrives late changes nothing.
    lease_turn bigint NOT NULL DEFAULT 0,
    -- Read it through the view tenant_load.
    load       jsonb NOT NULL DEFAULT '[]'
);

CREATE TABLE ledger_cursors (
    writer         uuid PRIMARY KEY REFERENCES gateways ON DELETE CASCADE,
    folded_through bigint NOT NULL DEFAULT 0
);

CREATE TABLE usage_rollup (
    tenant_id        uuid NOT NULL,
    day              date NOT NULL,
    project_id       uuid NOT NULL,
    user_id          uuid,
    model            text NOT NULL,
    provider         text NOT NULL,
    price_id         uuid NOT NULL,
    rate             text NOT NULL,
    byok             boolean NOT NULL,
    estimated        boolean NOT NULL,
    -- Calls that were answered, in whole or in part.
    requests         bigint NOT NULL,
    failures         bigint NOT NULL,
    input            bigint NOT NULL,
    cached_input     bigint NOT NULL,
    cache_write      bigint NOT NULL,
    cache_write_long bigint NOT NULL,
    output           bigint NOT NULL,
    reasoning        bigint NOT NULL,
    cost             numeric NOT NULL,
    charge           numeric NOT NULL,
    CONSTRAINT usage_key UNIQUE NULLS NOT DISTINCT
        (tenant_id, day, project_id, user_id, model, provider, price_id, rate, byok, estimated)
) WITH (fillfactor = 85);
CREATE INDEX ON usage_rollup (day);

-- What budgets are checked against. A scope is the platform (by UTC day), a tenant, a project or a user.
CREATE TABLE spend_rollup (
    scope_id uuid NOT NULL,
    day      date NOT NULL,
    level    text NOT NULL,
    requests bigint NOT NULL,
    cost     numeric NOT NULL,
    charge   numeric NOT NULL,
    PRIMARY KEY (scope_id, day)
) WITH (fillfactor = 85);
CREATE INDEX ON spend_rollup (level, day);

-- The last fold that changed each tenant's spend, so that the fleet page re-reads only what changed.
-- Folds take turns, so their numbers become visible in order.
CREATE SEQUENCE folds;
CREATE TABLE tenant_folds (
    tenant_id uuid PRIMARY KEY,
    fold      bigint NOT NULL
) WITH (fillfactor = 85);

-- The next two define the rollups: each turns a run of one writer's batches into rows to add.
CREATE FUNCTION usage_of(of_writer uuid, after bigint, through bigint) RETURNS SETOF usage_rollup
LANGUAGE sql STABLE AS $$
    SELECT tenant_id, day, project_id, user_id, model, provider, price_id, rate, provider_key_id IS NOT NULL, estimated,
           count(*) FILTER (WHERE kind = 'call' AND outcome IN ('ok', 'interrupted')),
           count(*) FILTER (WHERE kind = 'call' AND outcome IN ('failed', 'lost')),
           sum(input)::bigint, sum(cached_input)::bigint, sum(cache_write)::bigint, sum(cache_write_long)::bigint,
           sum(output)::bigint, sum(reasoning)::bigint, sum(cost), sum(charge)
    FROM ledger WHERE writer = of_writer AND batch > after AND batch <= through
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
$$;

CREATE FUNCTION spend_of(of_writer uuid, after bigint, through bigint) RETURNS SETOF spend_rollup
LANGUAGE sql STABLE AS $$
    SELECT scope.id, scope.day, scope.level, sum(requests)::bigint, sum(cost), sum(charge)
    FROM (SELECT tenant_id, project_id, user_id, day, (occurred_at AT TIME ZONE 'UTC')::date AS utc_day,
                 count(*) FILTER (WHERE kind = 'call' AND outcome IN ('ok', 'interrupted')) AS requests,
                 sum(cost) AS cost, sum(charge) AS charge
          FROM ledger WHERE writer = of_writer AND batch > after AND batch <= through
          GROUP BY 1, 2, 3, 4, 5) events,
         LATERAL (VALUES ((SELECT id FROM platform), utc_day, 'platform'), (tenant_id, day, 'tenant'),
                         (project_id, day, 'project'), (user_id, day, 'user')) scope (id, day, level)
    WHERE scope.id IS NOT NULL
    GROUP BY 1, 2, 3
$$;

CREATE FUNCTION fold_batches(of_writer uuid, after bigint, through bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- Folds touch the same rows in any order, so they take turns.
    PERFORM pg_advisory_xact_lock(hashtext('fold'));
    INSERT INTO usage_rollup AS r SELECT * FROM usage_of(of_writer, after, through)
    ON CONFLICT ON CONSTRAINT usage_key DO UPDATE SET
        requests = r.requests + excluded.requests, failures = r.failures + excluded.failures,
        input = r.input + excluded.input, cached_input = r.cached_input + excluded.cached_input,
        cache_write = r.cache_write + excluded.cache_write,
        cache_write_long = r.cache_write_long + excluded.cache_write_long,
        output = r.output + excluded.output, reasoning = r.reasoning + excluded.reasoning,
        cost = r.cost + excluded.cost, charge = r.charge + excluded.charge;
    WITH added AS (
        INSERT INTO spend_rollup AS r SELECT * FROM spend_of(of_writer, after, through)
        ON CONFLICT (scope_id, day) DO UPDATE SET
            requests = r.requests + excluded.requests, cost = r.cost + excluded.cost, charge = r.charge + excluded.charge
        RETURNING scope_id, level)
    INSERT INTO tenant_folds SELECT DISTINCT scope_id, (SELECT nextval('folds')) FROM added WHERE level = 'tenant'
    ON CONFLICT (tenant_id) DO UPDATE SET fold = excluded.fold;
END $$;

CREATE FUNCTION fold_gateway(gateway uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE after bigint; through bigint;
BEGIN
    SELECT folded_through INTO after FROM ledger_cursors WHERE writer = gateway FOR UPDATE;
    SELECT max(batch) INTO through FROM ledger WHERE writer = gateway;
    IF through > after THEN
        PERFORM fold_batches(gateway, after, through);
        UPDATE ledger_cursors SET folded_through = through WHERE writer = gateway;
    END IF;
END $$;

-- A key can appear in several rows of these views: always sum.
CREATE VIEW usage_days AS
    SELECT * FROM usage_rollup
    UNION ALL
    SELECT tail.* FROM ledger_cursors, usage_of(writer, folded_through, 9223372036854775807) tail;

CREATE VIEW spend_days AS
    SELECT * FROM spend_rollup
    UNION ALL
    SELECT tail.* FROM ledger_cursors, spend_of(writer, folded_through, 9223372036854775807) tail;

GRANT SELECT, INSERT ON ledger TO bulkhead_serving;
GRANT SELECT, INSERT, UPDATE ON usage_rollup, spend_rollup, tenant_folds TO bulkhead_serving;
GRANT USAGE ON folds TO bulkhead_serving;
GRANT SELECT, INSERT, UPDATE, DELETE ON gateways, ledger_cursors TO bulkhead_serving;
GRANT SELECT ON usage_days, spend_days TO bulkhead_serving;
