-- Slices of limits that gateways hold. For each limit, the folded ledger plus all leases stays within it.

CREATE TABLE leases (
    scope_id      uuid NOT NULL,
    kind          text NOT NULL,
    -- A budget's first day; 1970-01-01 for the other kinds.
    period        date NOT NULL,
    gateway_id    uuid NOT NULL,
    amount        numeric NOT NULL,
    -- Of the amount: what running calls hold, and what is used up (a rate's last minute, a budget's unfolded charges).
    held          numeric NOT NULL,
    spent         numeric NOT NULL,
    -- What the gateway's waiting calls lack, and when the oldest of them arrived.
    wanted        numeric NOT NULL,
    wanted_since  timestamptz,
    -- Set on a rate when its gateway is gone: what it used still counts for a minute.
    expires_at    timestamptz,
    PRIMARY KEY (scope_id, kind, period, gateway_id)
) WITH (fillfactor = 70);
CREATE INDEX ON leases (gateway_id);

-- Calls that have run for over a second, as the ledger rows to write should their gateway die.
CREATE TABLE open_calls (
    gateway_id uuid NOT NULL REFERENCES gateways ON DELETE CASCADE,
    id         uuid NOT NULL,
    event      jsonb NOT NULL,
    PRIMARY KEY (gateway_id, id)
);

-- Sets one gateway's leases. It is a single call so that a paused gateway can never be left holding the lock.
-- Each request is a LeaseRequest, each result a LeaseAnswer.
CREATE FUNCTION take_leases(gateway uuid, turn bigint, requests jsonb)
RETURNS TABLE (granted numeric, recorded numeric, used numeric, held_elsewhere numeric, contended boolean, short boolean)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
BEGIN
    UPDATE gateways SET lease_turn = turn WHERE id = gateway AND lease_turn < turn;
    IF NOT FOUND THEN RETURN; END IF;
    PERFORM pg_advisory_xact_lock(hashtext('leases'));

    RETURN QUERY
    WITH asked AS (
        SELECT *, held + spent AS keep, now() - waited_ms * interval '1 ms' AS since,
               kind IN ('concurrency', 'long_slots') AS is_slots, period_end > period AS is_budget
        FROM ROWS FROM (jsonb_to_recordset(requests) AS (
                 scope_id uuid, kind text, period date, period_end date, ceiling numeric, in_reach numeric, held numeric,
                 spent numeric, need numeric, need_least numeric, waited_ms bigint, idle boolean)) WITH ORDINALITY
    ), standing AS (
        SELECT asked.*, ledger.charged, others.*, ceiling - ledger.charged - others.leased - claims.owed AS room
        FROM asked,
             LATERAL (SELECT coalesce(sum(charge), 0) AS charged FROM spend_rollup
                      WHERE scope_id = asked.scope_id AND day >= asked.period AND day < asked.period_end) ledger,
             LATERAL (SELECT coalesce(sum(l.amount), 0) AS leased, coalesce(sum(l.held), 0) AS others_held,
                             coalesce(sum(l.spent), 0) AS others_spent, count(*) FILTER (WHERE l.wanted > 0) AS rivals
                      FROM leases l
                      WHERE (l.scope_id, l.kind, l.period) = (asked.scope_id, asked.kind, asked.period)
                        AND l.gateway_id <> gateway AND (l.expires_at IS NULL OR l.expires_at > now())) others,
             -- Rivals are owed an equal share of slots. What cannot be shared goes to whoever has waited longest.
             LATERAL (SELECT coalesce(sum(least(l.wanted, CASE
                                 WHEN is_slots THEN greatest(floor(ceiling / (rivals + 1)) - l.amount,
                                                             (l.amount = 0 AND (since IS NULL OR l.wanted_since < since))::integer)
                                 WHEN since IS NULL OR l.wanted_since < since THEN l.wanted
                                 ELSE 0 END)), 0) AS owed
                      FROM leases l
                      WHERE (l.scope_id, l.kind, l.period) = (asked.scope_id, asked.kind, asked.period)
                        AND l.gateway_id <> gateway AND l.wanted > 0) claims
    ), decided AS (
        SELECT standing.*, target, greatest(target, in_reach) AS amount,
               CASE WHEN need > 0 THEN greatest(0, keep + need - target) ELSE 0 END AS lacking
        FROM standing,
             LATERAL (SELECT (room - keep) / greatest(1, (SELECT count(*) FROM gateways)) AS share) even,
             LATERAL (SELECT greatest(0, least(room, keep + CASE
                          -- Two gateways must not each sit on a remainder too small to use.
                          WHEN rivals > 0 AND room - keep < need_least THEN 0
                          WHEN rivals > 0 OR idle THEN need
                          WHEN is_budget THEN greatest(need, trunc(share, 15))
                          ELSE greatest(need, ceil(share)) END)) AS target) slice
    ), returned AS (
        DELETE FROM leases l USING decided d
        WHERE (l.scope_id, l.kind, l.period, l.gateway_id) = (d.scope_id, d.kind, d.period, gateway) AND d.amount + d.lacking = 0
    ), taken AS (
        INSERT INTO leases
        SELECT scope_id, kind, period, gateway, amount, held, spent, lacking, since FROM decided WHERE amount + lacking > 0
        ON CONFLICT (scope_id, kind, period, gateway_id) DO UPDATE SET
            amount = excluded.amount, held = excluded.held, spent = excluded.spent,
            wanted = excluded.wanted, wanted_since = excluded.wanted_since
    )
    -- Others' unfolded charges may be in the ledger figure already, so only a rate counts what others spent.
    SELECT trim_scale(target), trim_scale(amount), CASE WHEN is_budget THEN charged ELSE others_spent END, others_held,
           rivals > 0, lacking > 0
    FROM decided ORDER BY ordinality;
END $$;

GRANT SELECT, INSERT, UPDATE, DELETE ON leases, open_calls TO bulkhead_serving;
