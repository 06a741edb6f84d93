-- The audit trail. The serving role can add to it and read it, and nothing else.

CREATE TABLE audit (
    -- The order of writing, which is not quite the order of commits.
    position   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The entry itself, in canonical bytes. The columns below repeat parts of it, only for filtering.
    entry      bytea NOT NULL,
    id         uuid NOT NULL UNIQUE,
    at         timestamptz NOT NULL,
    actor_id   uuid,
    tenant_id  uuid,
    topic      text NOT NULL,
    action     text NOT NULL,
    outcome    text NOT NULL,
    object_id  uuid,
    request_id uuid
);
CREATE INDEX ON audit (tenant_id, position);
CREATE INDEX ON audit (actor_id, position);
CREATE INDEX ON audit (topic, position);
CREATE INDEX ON audit (action, position);
CREATE INDEX ON audit (position) WHERE outcome = 'refused';
CREATE INDEX ON audit (object_id);
CREATE INDEX ON audit (request_id);
CREATE INDEX ON audit (at);

GRANT SELECT, INSERT ON audit TO bulkhead_serving;
