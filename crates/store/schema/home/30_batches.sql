-- `metadata` and `content` are sealed with the tenant's data key.

CREATE TABLE batches (
    tenant_id      uuid NOT NULL,
    id             uuid NOT NULL,
    workspace_id   uuid NOT NULL,
    endpoint       text NOT NULL,
    input_file_id  uuid NOT NULL,
    metadata       bytea NOT NULL,
    -- How long the output and error files are kept; NULL for ever.
    output_seconds bigint,
    status         text NOT NULL DEFAULT 'validating',
    -- What is wrong with the input file, in our words: never text from it.
    faults         jsonb NOT NULL DEFAULT '[]',
    total          integer NOT NULL DEFAULT 0,
    completed      integer NOT NULL DEFAULT 0,
    failed         integer NOT NULL DEFAULT 0,
    output_file_id uuid,
    error_file_id  uuid,
    created_at     timestamptz NOT NULL DEFAULT now(),
    expires_at     timestamptz NOT NULL DEFAULT now() + interval '24 hours',
    in_progress_at timestamptz,
    finalizing_at  timestamptz,
    cancelling_at  timestamptz,
    ended_at       timestamptz,
    PRIMARY KEY (tenant_id, id)
);
CREATE INDEX ON batches (tenant_id, workspace_id, id);

-- The lines of batches that have not ended.
CREATE TABLE batch_lines (
    tenant_id uuid NOT NULL,
    batch_id  uuid NOT NULL,
    line      integer NOT NULL,
    -- 'started' is committed before the call is made, so no line is ever sent twice.
    state     text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'started', 'completed', 'failed')),
    -- The request, until its result replaces it.
    content   bytea NOT NULL,
    PRIMARY KEY (tenant_id, batch_id, line)
);
CREATE INDEX ON batch_lines (tenant_id, batch_id, line) WHERE state = 'pending';
ALTER TABLE batch_lines ALTER content SET STORAGE EXTERNAL;
