-- The routing register: database servers, the homes on them, which home is each tenant's, and moves between homes.

CREATE TABLE setup (
    singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    format_version integer NOT NULL,
    -- Starts the name of every database and login role, so that installations can share a server.
    prefix         text NOT NULL,
    -- Each login role's password is derived from it. Sealed, so it also tells a wrong master key.
    password_seed  bytea NOT NULL
);

CREATE TABLE servers (
    id          uuid PRIMARY KEY,
    name        text NOT NULL UNIQUE,
    -- How to reach it, without credentials.
    url         text NOT NULL,
    -- Host and port, or socket.
    address     text NOT NULL UNIQUE,
    -- Sealed. Opened only to create and drop homes.
    admin_url   bytea NOT NULL,
    -- Kept for one silo tenant.
    dedicated   boolean NOT NULL,
    region      text,
    state       text NOT NULL CHECK (state IN ('awaiting_approval', 'ready', 'failed')),
    error       text,
    approval_id uuid
);

-- A home's login role has the name of its database.
CREATE TABLE homes (
    id        uuid PRIMARY KEY,
    server_id uuid NOT NULL REFERENCES servers,
    tier      text NOT NULL CHECK (tier IN ('pool', 'shard', 'bridge', 'silo')),
    database  text NOT NULL,
    schema    text NOT NULL,
    UNIQUE (server_id, database, schema)
);
CREATE UNIQUE INDEX one_silo_a_server ON homes (server_id) WHERE tier = 'silo';

CREATE TABLE routes (
    tenant_id uuid PRIMARY KEY REFERENCES tenants,
    home_id   uuid NOT NULL REFERENCES homes,
    version   bigint NOT NULL DEFAULT 1,
    -- False until the control plane has built a new tenant's home and given it a state row there.
    ready     boolean NOT NULL DEFAULT false,
    routed_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON routes (home_id);
CREATE INDEX ON routes (home_id) WHERE NOT ready;

-- `home` is the API's Home.
CREATE VIEW located_homes AS
    SELECT homes.*, servers.url,
           jsonb_build_object('tier', tier, 'server', servers.name, 'database', database, 'schema', schema, 'role', database) AS home
    FROM homes JOIN servers ON servers.id = server_id;

CREATE VIEW tenant_homes AS
    SELECT tenant_id, tier, version AS routing_version, home, ready, routed_at
    FROM routes JOIN located_homes ON located_homes.id = home_id;

CREATE SEQUENCE mover_turns;

CREATE TABLE migrations (
    id                 uuid PRIMARY KEY,
    tenant_id          uuid NOT NULL REFERENCES tenants,
    -- Not foreign keys: history outlives homes, and keeps their descriptions.
    source_id          uuid NOT NULL,
    destination_id     uuid NOT NULL,
    source             jsonb NOT NULL,
    destination        jsonb NOT NULL,
    reason             text NOT NULL,
    requester_id       uuid NOT NULL REFERENCES staff,
    approval_id        uuid,
    bytes_per_second   bigint NOT NULL,
    time_limit_seconds integer NOT NULL,
    state              text NOT NULL,
    -- The state that a rollback ends in.
    outcome            text,
    error              text,
    -- Whoever holds the highest turn is the mover; both homes refuse any earlier one.
    turn               bigint NOT NULL DEFAULT 0,
    leased_until       timestamptz NOT NULL DEFAULT '-infinity',
    stores             jsonb NOT NULL,
    steps              jsonb NOT NULL,
    verification       jsonb NOT NULL DEFAULT '[]',
    routing_version    bigint,
    write_pause_ms     bigint,
    created_at         timestamptz NOT NULL DEFAULT now(),
    started_at         timestamptz,
    fenced_at          timestamptz,
    -- The decision: before it recovery unfreezes the source, after it recovery rolls forward.
    switched_at        timestamptz,
    finished_at        timestamptz
);
CREATE INDEX ON migrations (tenant_id, id);
CREATE UNIQUE INDEX one_open_migration ON migrations (tenant_id) WHERE finished_at IS NULL;

GRANT SELECT ON setup, located_homes, tenant_homes TO bulkhead_serving;
GRANT SELECT, INSERT, UPDATE, DELETE ON servers, homes TO bulkhead_serving;
GRANT SELECT, INSERT, UPDATE ON routes, migrations TO bulkhead_serving;
GRANT USAGE ON mover_turns TO bulkhead_serving;
