-- The boundary of a home, the same on every tier. Tables get their policy, trigger and grant from the inventory.

CREATE TABLE tenant_states (
    tenant_id uuid PRIMARY KEY,
    state     text NOT NULL CHECK (state IN ('arriving', 'active', 'moving', 'frozen', 'retired')),
    -- The turn of the last mover to take charge.
    turn      bigint NOT NULL DEFAULT 0
);

-- Keys of the rows written while a tenant is moving.
CREATE TABLE changes (
    tenant_id uuid NOT NULL,
    id        bigint GENERATED ALWAYS AS IDENTITY,
    store     text NOT NULL,
    key       jsonb NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- Starts every transaction of a tenant. Unless this home serves it now, no tenant stays set and every table looks empty.
CREATE FUNCTION enter_home(tenant uuid, writing boolean) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE current text;
BEGIN
    -- Held to the end of the transaction, so the state read next stays true until then.
    PERFORM pg_advisory_xact_lock_shared(hashtextextended(tenant::text, 0));
    PERFORM set_config('bulkhead.tenant', tenant::text, true);
    SELECT state INTO current FROM tenant_states WHERE tenant_id = tenant;
    IF current IN ('active', 'moving') OR (current = 'frozen' AND NOT writing) THEN
        PERFORM set_config('bulkhead.moving', (current = 'moving')::text, true);
        RETURN true;
    END IF;
    PERFORM set_config('bulkhead.tenant', '', true);
    RETURN false;
END $$;

-- Waits for the tenant's open transactions. False when a later mover has taken charge.
CREATE FUNCTION set_tenant_state(tenant uuid, new_state text, mover_turn bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(tenant::text, 0));
    INSERT INTO tenant_states AS s VALUES (tenant, new_state, mover_turn)
    ON CONFLICT (tenant_id) DO UPDATE SET state = new_state, turn = mover_turn WHERE s.turn <= mover_turn;
    RETURN FOUND;
END $$;

CREATE FUNCTION admit_tenants(tenants uuid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE tenant uuid;
BEGIN
    FOREACH tenant IN ARRAY tenants LOOP
        PERFORM set_config('bulkhead.tenant', tenant::text, true);
        INSERT INTO tenant_states VALUES (tenant, 'active') ON CONFLICT DO NOTHING;
    END LOOP;
END $$;

-- The trigger's argument is the store's key columns. A row's key never changes.
CREATE FUNCTION record_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('INSERT INTO changes (tenant_id, store, key) SELECT ($1).tenant_id, $2, to_jsonb(k) FROM (SELECT %s FROM (SELECT ($1).*) r) k',
                   TG_ARGV[0])
    USING CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END, TG_TABLE_NAME::text;
    RETURN NULL;
END $$;
