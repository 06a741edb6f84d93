-- What the platform offers: its own settings, plans, providers, models and prices.

CREATE TABLE platform (
    singleton       boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    -- The scope of platform-wide limits, and of this installation's secrets.
    id              uuid NOT NULL DEFAULT gen_random_uuid(),
    -- Part of every API key, so that a key sent to the wrong installation is recognised as such.
    environment     text NOT NULL CHECK (environment ~ '^[a-z0-9]{1,16}$'),
    currency        text NOT NULL DEFAULT 'USD' CHECK (currency ~ '^[A-Z]{3}$'),
    limits          jsonb NOT NULL DEFAULT '{}',
    -- The largest temporary increase that support may grant, as a percentage of the limit.
    increase_percent_max integer NOT NULL DEFAULT 50 CHECK (increase_percent_max >= 0)
);

-- Counts policy changes. Its row lock is taken at commit, so versions become visible in order.
CREATE TABLE policy_clock (
    singleton       boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    version         bigint NOT NULL DEFAULT 1,
    catalog_version bigint NOT NULL DEFAULT 1
);
INSERT INTO policy_clock DEFAULT VALUES;

CREATE TABLE plans (
    id           uuid PRIMARY KEY,
    name         text NOT NULL UNIQUE,
    weight       integer NOT NULL DEFAULT 1 CHECK (weight BETWEEN 1 AND 1000),
    limits       jsonb NOT NULL DEFAULT '{}',
    entitlements jsonb NOT NULL DEFAULT '{}',
    -- What critical projects may spend past the tenant's monthly budget.
    grace        numeric NOT NULL DEFAULT 0 CHECK (grace >= 0)
);

CREATE TABLE providers (
    id              uuid PRIMARY KEY,
    name            text NOT NULL UNIQUE,
    kind            text NOT NULL CHECK (kind IN ('openai', 'azure', 'anthropic')),
    -- NULL: decided by the address.
    dialect         text CHECK (dialect IN ('openai', 'compatible')),
    base_url        text NOT NULL,
    -- Azure's dated API; NULL for its /openai/v1 base.
    api_version     text,
    -- Sealed by Vault::seal_provider_key.
    api_key         bytea,
    region          text,
    max_concurrency integer NOT NULL DEFAULT 64 CHECK (max_concurrency > 0),
    -- The longest silence, before the response or inside it.
    timeout_seconds integer NOT NULL DEFAULT 600 CHECK (timeout_seconds > 0)
);

CREATE TABLE models (
    id                uuid PRIMARY KEY,
    name              text NOT NULL UNIQUE,
    max_output_tokens integer CHECK (max_output_tokens > 0),
    dimensions        integer CHECK (dimensions > 0),
    created_at        timestamptz NOT NULL DEFAULT now(),
    CHECK ((max_output_tokens IS NULL) <> (dimensions IS NULL))
);

-- Tried in order of position: the first is the model's provider, the rest are its fallbacks.
CREATE TABLE model_routes (
    model_id       uuid NOT NULL REFERENCES models ON DELETE CASCADE,
    position       integer NOT NULL,
    provider_id    uuid NOT NULL REFERENCES providers,
    -- The provider's name for the model; for Azure, the deployment.
    upstream_model text NOT NULL,
    PRIMARY KEY (model_id, position)
);

-- A row never changes: the ledger points at it. The highest version already in effect applies.
CREATE TABLE prices (
    id           uuid PRIMARY KEY,
    model_id     uuid NOT NULL REFERENCES models,
    version      integer NOT NULL,
    effective_at timestamptz NOT NULL DEFAULT now(),
    cost         jsonb NOT NULL,
    price        jsonb NOT NULL,
    UNIQUE (model_id, version)
);

CREATE FUNCTION catalog_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE policy_clock SET version = version + 1, catalog_version = version + 1;
    NOTIFY policy;
    RETURN NULL;
END $$;

-- Triggers, so that no writer can forget to publish a change.
DO $$
DECLARE name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['platform', 'plans', 'providers', 'models', 'model_routes', 'prices'] LOOP
        EXECUTE format('CREATE CONSTRAINT TRIGGER publish AFTER INSERT OR UPDATE OR DELETE ON %I
                        INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION catalog_changed()', name);
    END LOOP;
END $$;

GRANT SELECT, UPDATE ON platform, policy_clock TO bulkhead_serving;
GRANT SELECT, INSERT, UPDATE, DELETE ON plans, providers, models, model_routes TO bulkhead_serving;
GRANT SELECT, INSERT ON prices TO bulkhead_serving;
