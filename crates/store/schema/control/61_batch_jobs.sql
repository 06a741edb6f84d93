-- The batches that still have work to do, for gateways to claim. A batch's record and content are in its tenant's home.

CREATE TABLE batch_jobs (
    id           uuid PRIMARY KEY,
    tenant_id    uuid NOT NULL REFERENCES tenants,
    workspace_id uuid NOT NULL,
    -- Who submitted it. Every line runs as them, under the policy of the moment.
    project_id   uuid NOT NULL,
    user_id      uuid,
    key_id       uuid,
    -- Rises with each claim.
    turn         bigint NOT NULL DEFAULT 0,
    leased_until timestamptz NOT NULL
);
CREATE INDEX ON batch_jobs (tenant_id);

GRANT SELECT, INSERT, UPDATE, DELETE ON batch_jobs TO bulkhead_serving;
