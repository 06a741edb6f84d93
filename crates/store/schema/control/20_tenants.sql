-- Tenants, the people and projects inside them, and their credentials. No tenant content lives here.

CREATE TABLE tenants (
    id                uuid PRIMARY KEY,
    slug              text NOT NULL UNIQUE CHECK (slug ~ '^[a-z0-9][a-z0-9-]{0,62}$'),
    name              text NOT NULL,
    status            text NOT NULL DEFAULT 'active',
    time_zone         text NOT NULL DEFAULT 'UTC',
    plan_id           uuid REFERENCES plans,
    -- When set, only providers in this region serve the tenant.
    region            text,
    -- Provider names; NULL allows all.
    allowed_providers text[],
    limits            jsonb NOT NULL DEFAULT '{}',
    embedding_model   text,
    cache             text NOT NULL DEFAULT 'off' CHECK (cache IN ('off', 'exact', 'semantic')),
    trace_content     boolean NOT NULL DEFAULT false,
    created_at        timestamptz NOT NULL DEFAULT now()
);

-- The highest version encrypts; all of them decrypt.
CREATE TABLE data_keys (
    tenant_id  uuid NOT NULL REFERENCES tenants,
    version    integer NOT NULL,
    wrapped    bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, version)
);

-- Every tenant starts with a workspace and a project, both named "default".
CREATE TABLE workspaces (
    tenant_id uuid NOT NULL REFERENCES tenants,
    id        uuid NOT NULL UNIQUE,
    name      text NOT NULL,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, name)
);

CREATE TABLE projects (
    tenant_id    uuid NOT NULL,
    id           uuid NOT NULL UNIQUE,
    workspace_id uuid NOT NULL,
    name         text NOT NULL,
    limits       jsonb NOT NULL DEFAULT '{}',
    -- May use the plan's grace allowance.
    critical     boolean NOT NULL DEFAULT false,
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, name),
    FOREIGN KEY (tenant_id, workspace_id) REFERENCES workspaces
);

CREATE TABLE users (
    tenant_id uuid NOT NULL REFERENCES tenants,
    id        uuid NOT NULL UNIQUE,
    -- The `sub` claim of the user's tokens, and the name by which the tenant knows them.
    subject   text NOT NULL,
    limits    jsonb NOT NULL DEFAULT '{}',
    PRIMARY KEY (tenant_id, id),
    UNIQUE (tenant_id, subject)
);

CREATE TABLE memberships (
    tenant_id    uuid NOT NULL,
    workspace_id uuid NOT NULL,
    user_id      uuid NOT NULL,
    role         text NOT NULL DEFAULT 'member' CHECK (role IN ('member', 'admin')),
    PRIMARY KEY (tenant_id, user_id, workspace_id),
    FOREIGN KEY (tenant_id, workspace_id) REFERENCES workspaces,
    FOREIGN KEY (tenant_id, user_id) REFERENCES users
);

CREATE TABLE api_keys (
    tenant_id  uuid NOT NULL,
    id         uuid NOT NULL UNIQUE,
    project_id uuid NOT NULL,
    -- A user's key works only while that user is a member of the project's workspace.
    user_id    uuid,
    name       text NOT NULL,
    role       text NOT NULL DEFAULT 'member' CHECK (role IN ('member', 'admin')),
    -- The start of the secret, enough to tell keys apart.
    prefix     text NOT NULL,
    digest     bytea NOT NULL UNIQUE,
    -- The member of staff who issued it; NULL when the tenant did.
    issued_by  uuid,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    revoked_at timestamptz,
    PRIMARY KEY (tenant_id, id),
    FOREIGN KEY (tenant_id, project_id) REFERENCES projects,
    FOREIGN KEY (tenant_id, user_id) REFERENCES users
);
CREATE INDEX ON api_keys (prefix text_pattern_ops);

-- Whose JWTs the tenant accepts. Several tenants may share one issuer.
CREATE TABLE token_issuers (
    tenant_id uuid PRIMARY KEY REFERENCES tenants,
    issuer    text NOT NULL,
    audience  text NOT NULL,
    jwks_url  text NOT NULL
);

-- A tenant's own key for a provider (BYOK), sealed by DataKeys::seal_provider_key.
CREATE TABLE provider_keys (
    tenant_id   uuid NOT NULL REFERENCES tenants,
    provider_id uuid NOT NULL REFERENCES providers,
    -- New at each rotation; the ledger records which one a call used.
    id          uuid NOT NULL UNIQUE,
    -- The provider's region when the key was stored. The key is not used in any other.
    region      text,
    secret      bytea NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, provider_id)
);

-- Added to a limit of the tenant, or of one of its projects or users, until it expires.
CREATE TABLE limit_increases (
    tenant_id  uuid NOT NULL REFERENCES tenants,
    id         uuid NOT NULL UNIQUE,
    scope_id   uuid NOT NULL,
    kind       text NOT NULL,
    amount     numeric NOT NULL CHECK (amount > 0),
    reason     text NOT NULL,
    granted_by uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, id)
);

-- The policy clock's reading at each tenant's last change, so that gateways fetch only what changed.
CREATE TABLE tenant_versions (
    tenant_id uuid PRIMARY KEY,
    version   bigint NOT NULL
);
CREATE INDEX ON tenant_versions (version);

-- The trigger's argument names the column that holds the tenant's id.
CREATE FUNCTION tenant_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH clock AS (UPDATE policy_clock SET version = version + 1 RETURNING version)
    INSERT INTO tenant_versions
    SELECT (coalesce(to_jsonb(NEW), to_jsonb(OLD)) ->> TG_ARGV[0])::uuid, version FROM clock
    ON CONFLICT (tenant_id) DO UPDATE SET version = excluded.version;
    NOTIFY policy;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER publish AFTER INSERT OR UPDATE OR DELETE ON tenants
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION tenant_changed('id');

DO $$
DECLARE name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['data_keys', 'workspaces', 'projects', 'users', 'memberships', 'api_keys',
                                'token_issuers', 'provider_keys', 'limit_increases'] LOOP
        EXECUTE format('CREATE CONSTRAINT TRIGGER publish AFTER INSERT OR UPDATE OR DELETE ON %I
                        INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION tenant_changed(''tenant_id'')', name);
        EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO bulkhead_serving', name);
    END LOOP;
END $$;

GRANT SELECT, INSERT, UPDATE ON tenants, tenant_versions TO bulkhead_serving;
