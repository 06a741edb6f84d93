-- `name` and `content` are sealed with the tenant's data key.

CREATE TABLE files (
    tenant_id    uuid NOT NULL,
    id           uuid NOT NULL,
    workspace_id uuid NOT NULL,
    name         bytea NOT NULL,
    purpose      text NOT NULL,
    bytes        bigint NOT NULL,
    -- False while it is being uploaded. An upload that is abandoned expires.
    complete     boolean NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX ON files (tenant_id, workspace_id, id);
CREATE INDEX ON files (tenant_id, expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE file_parts (
    tenant_id uuid NOT NULL,
    file_id   uuid NOT NULL,
    position  integer NOT NULL,
    content   bytea NOT NULL,
    PRIMARY KEY (tenant_id, file_id, position)
);
-- Ciphertext does not compress.
ALTER TABLE file_parts ALTER content SET STORAGE EXTERNAL;
