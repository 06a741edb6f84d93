// Made by `npm run generate` from `bulkhead openapi`. Do not edit.
export interface paths {
    "/api/approvals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List requests for approval
         * @description Security sees everyone's; others see their own.
         */
        get: operations["list_approvals"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/approvals/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See a request for approval */
        get: operations["get_approval"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/approvals/{id}/approve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Approve a request */
        post: operations["approve"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/approvals/{id}/deny": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Deny a request */
        post: operations["deny"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/approvals/{id}/withdraw": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Withdraw their own request */
        post: operations["withdraw"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the audit trail */
        get: operations["list_audit_entries"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/break-glass": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List break-glass sessions
         * @description Security sees everyone's; support sees its own.
         */
        get: operations["list_break_glass"];
        put?: never;
        /** Ask for a break-glass session */
        post: operations["request_break_glass"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/break-glass/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * See a break-glass session
         * @description It shows no content and does not start the clock.
         */
        get: operations["get_break_glass"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/break-glass/{id}/approve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Approve a break-glass session */
        post: operations["approve_break_glass"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/break-glass/{id}/deny": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Deny a break-glass session */
        post: operations["deny_break_glass"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/break-glass/{id}/end": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** End a break-glass session */
        post: operations["end_break_glass"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/break-glass/{id}/files": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List a tenant's files under break-glass
         * @description A recorded read. The first starts the clock.
         */
        get: operations["list_files"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/break-glass/{id}/files/{file}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read a tenant's file under break-glass
         * @description A recorded read. The first starts the clock.
         */
        get: operations["read_file"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/config": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See the platform's configuration */
        get: operations["get_catalog"];
        put?: never;
        /**
         * Apply a configuration
         * @description Creates or changes the entries given, all of them or none.
         */
        post: operations["apply_config"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/me": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See who is signed in */
        get: operations["get_me"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/me/password": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Change their own password */
        post: operations["change_password"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/migrations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List migrations */
        get: operations["list_migrations"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/migrations/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a migration */
        get: operations["get_migration"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/migrations/{id}/approve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Approve a migration */
        post: operations["approve_migration"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/migrations/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Cancel a migration */
        post: operations["cancel_migration"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/models/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a model */
        delete: operations["delete_model"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read this document */
        get: operations["get_openapi"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/plans/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a plan */
        delete: operations["delete_plan"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/providers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See how providers are doing */
        get: operations["get_provider_health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/providers/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete a provider */
        delete: operations["delete_provider"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/queues": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See the queues */
        get: operations["get_queues"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/requests": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List recent requests */
        get: operations["list_requests"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/requests/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See a request */
        get: operations["get_request"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Search for an id, a key or a name */
        post: operations["search"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/series": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See the fleet's spend and traffic over time */
        get: operations["get_fleet_series"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/servers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List database servers */
        get: operations["list_servers"];
        put?: never;
        /** Register a database server */
        post: operations["register_server"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sign-in": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Sign in */
        post: operations["sign_in"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sign-out": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Sign out
         * @description Also ends the caller's break-glass sessions.
         */
        post: operations["sign_out"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/staff": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List staff accounts */
        get: operations["list_accounts"];
        put?: never;
        /**
         * Create a staff account
         * @description The roles security and admin wait for approval.
         */
        post: operations["create_account"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/staff/{id}/access": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Change an account's roles or disable it */
        put: operations["set_account_access"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/staff/{id}/password": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reset an account's password
         * @description For a holder of security or admin, it waits for approval.
         */
        post: operations["reset_password"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List tenants */
        get: operations["list_tenants"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See a tenant */
        get: operations["get_tenant"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a tenant's ledger events */
        get: operations["list_events"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/increases": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Raise a limit for a time */
        post: operations["grant_increase"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/increases/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** End a temporary increase */
        delete: operations["end_increase"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a tenant's keys */
        get: operations["list_keys"];
        put?: never;
        /**
         * Issue a key
         * @description A tenant's first credential comes at once. Any other waits for approval, and is then collected.
         */
        post: operations["issue_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/keys/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a key */
        delete: operations["revoke_key"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/keys/{id}/collect": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Collect an approved key */
        post: operations["collect_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/keys/{id}/expiry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set a key to expire */
        put: operations["set_key_expiry"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/keys/{id}/rotate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Rotate a key */
        post: operations["rotate_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/migration-plan": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Plan a migration */
        get: operations["plan_migration"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/migrations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Start a migration */
        post: operations["start_migration"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/projects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create a project */
        post: operations["create_project"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/projects/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Change a project */
        put: operations["change_project"];
        post?: never;
        /** Delete a project */
        delete: operations["delete_project"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Resume a tenant */
        post: operations["resume_tenant"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/series": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See a tenant's spend and traffic over time */
        get: operations["get_tenant_series"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/statement": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See a tenant's statement */
        get: operations["get_statement"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/suspend": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Suspend a tenant */
        post: operations["suspend_tenant"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/timeline": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See what changed for a tenant */
        get: operations["get_timeline"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/token-issuer": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** See a tenant's token issuer */
        get: operations["get_token_issuer"];
        /** Set a tenant's token issuer */
        put: operations["set_token_issuer"];
        post?: never;
        /** Remove a tenant's token issuer */
        delete: operations["remove_token_issuer"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a tenant's users */
        get: operations["list_users"];
        put?: never;
        /** Add a user */
        post: operations["create_user"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/users/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Remove a user
         * @description Also revokes their keys.
         */
        delete: operations["delete_user"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/users/{id}/limits": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Change a user's limits */
        put: operations["set_user_limits"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/workspaces": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a tenant's workspaces and projects */
        get: operations["list_workspaces"];
        put?: never;
        /** Create a workspace */
        post: operations["create_workspace"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/workspaces/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Rename a workspace */
        put: operations["rename_workspace"];
        post?: never;
        /** Delete a workspace */
        delete: operations["delete_workspace"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tenants/{slug}/workspaces/{id}/members/{user}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Give a user a role in a workspace
         * @description If the tenant has a token issuer, a new or wider role waits for approval.
         */
        put: operations["set_membership"];
        post?: never;
        /** Remove a user from a workspace */
        delete: operations["remove_membership"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Account: {
            /** Format: date-time */
            created_at: string;
            disabled: boolean;
            email: string;
            /** Format: uuid */
            id: string;
            /** Format: date-time */
            last_signed_in_at: string | null;
            name: string;
            roles: components["schemas"]["Role"][];
        };
        AccountAccess: {
            disabled?: boolean;
            reason?: string | null;
            roles: components["schemas"]["Role"][];
        };
        /** @enum {string} */
        ActorKind: "staff" | "tenant" | "system" | "anonymous";
        AffectedTenant: {
            /** Format: int64 */
            errors: number;
            tenant: string;
            tenant_name: string;
        };
        ApiKey: {
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            expires_at: string | null;
            /** Format: uuid */
            id: string;
            issued_by: components["schemas"]["Person"] | null;
            name: string;
            prefix: string;
            project: string;
            /** Format: date-time */
            revoked_at: string | null;
            role: components["schemas"]["TenantRole"];
            state: components["schemas"]["KeyState"];
            /** @description The subject of the user that it acts for. */
            user: string | null;
        };
        Applied: {
            approval: components["schemas"]["Approval"] | null;
            changes: components["schemas"]["ConfigChange"][];
        };
        Approval: {
            /** @description An approved key whose requester can still collect its secret. */
            collectable: boolean;
            /** Format: date-time */
            decided_at: string | null;
            decider: components["schemas"]["Person"] | null;
            decision_reason: string | null;
            /** @description What else the approver should know, a line each. */
            details: string[];
            /**
             * Format: date-time
             * @description When it lapses if nobody answers.
             */
            expires_at: string;
            /**
             * Format: uuid
             * @description Also the id of the break-glass session, migration or key that it is for.
             */
            id: string;
            kind: components["schemas"]["ApprovalKind"];
            reason: string | null;
            /** Format: date-time */
            requested_at: string;
            requester: components["schemas"]["Person"];
            state: components["schemas"]["ApprovalState"];
            /** @description Completes "<requester> asks to …". */
            summary: string;
            /** @description The tenant's slug. */
            tenant: string | null;
        };
        /** @enum {string} */
        ApprovalKind: "break_glass" | "migration" | "server" | "key" | "token_issuer" | "membership" | "configuration" | "roles" | "password_reset";
        /** @enum {string} */
        ApprovalState: "pending" | "approved" | "denied" | "withdrawn" | "lapsed";
        /** @description One try at one provider. */
        Attempt: {
            /** @description Why it failed, in our words: never text from the provider, which may quote content. */
            error?: string | null;
            /**
             * Format: int32
             * @description Until the response began, or the try failed.
             */
            ms: number;
            provider: string;
            /**
             * Format: int32
             * @description Absent when no response arrived.
             */
            status?: number | null;
        };
        /**
         * @description Why a tenant needs a look, the most urgent first.
         * @enum {string}
         */
        Attention: "budget_exhausted" | "grace_in_use" | "queue_slow" | "budget_near" | "spend_spike" | "throttled" | "forecast_over_budget";
        AuditActor: {
            /** Format: uuid */
            id: string | null;
            kind: components["schemas"]["ActorKind"];
            name: string;
        };
        AuditEntry: components["schemas"]["AuditRecord"] & {
            sentence: string;
        };
        /** @enum {string} */
        AuditOutcome: "done" | "refused";
        /** @description What is kept for ever. It holds no content and no secret. */
        AuditRecord: {
            /** @description Such as `issue_key`. */
            action: string;
            actor: components["schemas"]["AuditActor"];
            after: unknown;
            /** Format: date-time */
            at: string;
            before: unknown;
            /** Format: uuid */
            id: string;
            /** Format: uuid */
            object_id: string | null;
            outcome: components["schemas"]["AuditOutcome"];
            /** @description The actor's reason, or why they were refused. */
            reason: string | null;
            /** Format: uuid */
            request_id: string | null;
            /** @description Follows the actor's name in a sentence. */
            summary: string;
            /** @description The tenant's slug at the time. */
            tenant: string | null;
            /** Format: uuid */
            tenant_id: string | null;
            topic: components["schemas"]["AuditTopic"];
        };
        /** @enum {string} */
        AuditTopic: "sign_in" | "staff" | "approval" | "break_glass" | "migration" | "tenant" | "key" | "limit" | "configuration" | "report";
        /** @description A month in the tenant's time zone. */
        BillingPeriod: {
            /** Format: date-time */
            ends_at: string;
            /** Format: date */
            first_day: string;
            /** Format: date */
            last_day: string;
            /** Format: date-time */
            starts_at: string;
        };
        BreakGlassFile: {
            file: components["schemas"]["TenantFile"];
            session: components["schemas"]["BreakGlassSession"];
            /** @description Null when the file is not text. */
            text: string | null;
            /** @description Whether the file goes on past its first mebibyte, which is all that `text` holds. */
            truncated: boolean;
        };
        BreakGlassFiles: {
            files: components["schemas"]["TenantFile"][];
            /** @description Pass it as `after` for the next page. */
            next: string | null;
            session: components["schemas"]["BreakGlassSession"];
        };
        BreakGlassRequest: {
            reason: string;
            scopes: components["schemas"]["BreakGlassScope"][];
            /**
             * Format: int32
             * @description 30 minutes by default, at most 4 hours.
             */
            seconds?: number | null;
            /** @description The tenant's slug. */
            tenant: string;
            ticket: string;
        };
        /** @enum {string} */
        BreakGlassScope: "files";
        BreakGlassSession: {
            /** Format: date-time */
            decided_at: string | null;
            decider: components["schemas"]["Person"] | null;
            decision_reason: string | null;
            /**
             * Format: date-time
             * @description When an active session ends, or when one that is over did.
             */
            ends_at: string | null;
            /** Format: uuid */
            id: string;
            /** Format: int32 */
            reads: number;
            reason: string;
            /**
             * Format: int64
             * @description By the server's clock; count down from this. Null unless active.
             */
            remaining_ms: number | null;
            /** Format: date-time */
            requested_at: string;
            requester: components["schemas"]["Person"];
            scopes: components["schemas"]["BreakGlassScope"][];
            /** Format: int32 */
            seconds: number;
            /** Format: date-time */
            started_at: string | null;
            state: components["schemas"]["BreakGlassState"];
            tenant: string;
            tenant_name: string;
            ticket: string;
        };
        /** @enum {string} */
        BreakGlassState: "awaiting_approval" | "approved" | "active" | "denied" | "lapsed" | "expired" | "ended";
        /** @enum {string} */
        CacheMode: "off" | "exact" | "semantic";
        /** @description All configuration but the tenants, with defaults filled in. */
        Catalog: {
            models: components["schemas"]["CatalogModel"][];
            plans: components["schemas"]["CatalogPlan"][];
            platform: components["schemas"]["PlatformConfig"];
            providers: components["schemas"]["CatalogProvider"][];
        };
        CatalogModel: {
            /** @description Newest first. */
            prices: components["schemas"]["PriceVersion"][];
            /** @description With the newest cost and price, and no `effective_at`. */
            settings: components["schemas"]["ModelConfig"];
        };
        CatalogPlan: {
            settings: components["schemas"]["PlanConfig"];
            /** Format: int64 */
            tenants: number;
        };
        CatalogProvider: {
            has_api_key: boolean;
            settings: components["schemas"]["ProviderConfig"];
        };
        /** @description The answer to a change. */
        Changed: {
            approval: components["schemas"]["Approval"] | null;
            /**
             * Format: uuid
             * @description Of the object that was changed or made.
             */
            id: string;
        };
        Config: {
            model?: components["schemas"]["ModelConfig"][];
            plan?: components["schemas"]["PlanConfig"][];
            platform?: components["schemas"]["PlatformConfig"] | null;
            provider?: components["schemas"]["ProviderConfig"][];
            tenant?: components["schemas"]["TenantConfig"][];
        };
        ConfigChange: {
            created: boolean;
            fields: components["schemas"]["FieldChange"][];
            kind: components["schemas"]["EntryKind"];
            name: string;
            needs_approval: boolean;
        };
        Contender: {
            /** Format: int64 */
            depth: number;
            /** Format: int64 */
            oldest_ms: number;
            /** Format: int64 */
            running: number;
            tenant: string;
            tenant_name: string;
        };
        Crowding: {
            /** @description The tenant with the most calls running and waiting there. */
            heaviest: components["schemas"]["Contender"];
            provider: string;
            /** Format: int64 */
            slots: number;
            /** @description Up to ten others that are waiting, the longest first. */
            waiting: components["schemas"]["Contender"][];
        };
        DatabaseServer: {
            /** @description Host and port, or socket directory. */
            address: string;
            /** Format: uuid */
            approval_id?: string | null;
            dedicated: boolean;
            error?: string | null;
            /** Format: uuid */
            id: string;
            name: string;
            region?: string | null;
            /** @description Dedicated, ready and empty: it can take a silo tenant. */
            spare: boolean;
            state: components["schemas"]["DatabaseServerState"];
            /** Format: int64 */
            tenants: number;
        };
        /** @enum {string} */
        DatabaseServerState: "awaiting_approval" | "ready" | "failed";
        /**
         * @description Whether a provider is its vendor's own service, or a server that speaks the same protocol.
         * @enum {string}
         */
        Dialect: "openai" | "compatible";
        /** @enum {string} */
        Endpoint: "chat" | "responses" | "embeddings" | "messages";
        /** @description What a plan allows. An absent list allows everything of its kind. */
        Entitlements: {
            /** @default null */
            data_classes?: string[] | null;
            /** @default null */
            features?: components["schemas"]["Feature"][] | null;
            /** @default null */
            models?: string[] | null;
            /**
             * @description Regions of the providers that may serve the tenant.
             * @default null
             */
            regions?: string[] | null;
            /**
             * @description Names of the tools that a call may offer to a model.
             * @default null
             */
            tools?: string[] | null;
        };
        /** @enum {string} */
        EntryKind: "platform" | "plan" | "provider" | "model" | "tenant" | "project";
        /** @enum {string} */
        EventKind: "call" | "reversal" | "late_cost";
        /** @description Where a call goes when the providers before this one fail. */
        Fallback: {
            provider: string;
            /** @description The model's own `upstream_model` by default. */
            upstream_model?: string | null;
        };
        /** @enum {string} */
        Feature: "chat" | "responses" | "messages" | "embeddings" | "files" | "batches" | "tools" | "images" | "byok";
        FieldChange: {
            after: unknown;
            before: unknown;
            /** @description Such as `limits.rpm`. */
            field: string;
        };
        Fleet: {
            items: components["schemas"]["TenantSummary"][];
            /** @description How many tenants match the filters. */
            total: number;
            /** @description Of all tenants, whatever the filters. */
            totals: components["schemas"]["FleetTotals"];
        };
        FleetTotals: {
            forecast: components["schemas"]["Money"];
            needing_attention: number;
            queue: components["schemas"]["Queue"];
            spend: components["schemas"]["Spend"];
            tenants: number;
        };
        /** @enum {string} */
        HitKind: "tenant" | "request" | "key" | "project" | "workspace" | "user" | "break_glass" | "migration" | "approval" | "model" | "provider";
        /** @description Where a tenant's content lives. */
        Home: {
            database: string;
            role: string;
            schema: string;
            server: string;
            tier: components["schemas"]["Tier"];
        };
        Increase: {
            amount: string;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            expires_at: string;
            granted_by: components["schemas"]["Person"];
            /** Format: uuid */
            id: string;
            kind: components["schemas"]["LimitKind"];
            reason: string;
            /** Format: uuid */
            scope_id: string;
        };
        /** @description Holds `secret`, shown only this once, or else `approval`, after which the requester collects it. */
        IssuedKey: {
            approval: components["schemas"]["Approval"] | null;
            /** Format: uuid */
            id: string;
            secret: components["schemas"]["Sensitive"] | null;
        };
        KeyExpiry: {
            /**
             * Format: date-time
             * @description No later than the key's present expiry.
             */
            expires_at: string;
            reason?: string | null;
        };
        KeyRotation: {
            /**
             * Format: date-time
             * @description Of the new key. If absent, it lasts as long as the old one was issued for.
             */
            expires_at?: string | null;
            /**
             * Format: int32
             * @description How long the old key works after the new one is issued: a day by default, at most 30.
             */
            overlap_seconds?: number | null;
            reason?: string | null;
        };
        /** @enum {string} */
        KeyState: "active" | "expired" | "revoked";
        /** @enum {string} */
        Lane: "interactive" | "batch";
        LedgerEvent: {
            charged: components["schemas"]["Money"];
            /**
             * Format: uuid
             * @description The call that a reversal takes back.
             */
            corrects: string | null;
            cost: components["schemas"]["Money"];
            estimated: boolean;
            /**
             * Format: uuid
             * @description For a call, its request id.
             */
            id: string;
            kind: components["schemas"]["EventKind"];
            model: string;
            /** Format: date-time */
            occurred_at: string;
            outcome: components["schemas"]["Outcome"];
            /** Format: int32 */
            price_version: number;
            project: string;
            provider: string;
            /** @description Which rates of that version applied. */
            rate: string;
            tokens: components["schemas"]["Tokens"];
        };
        /**
         * @description Who a limit belongs to.
         * @enum {string}
         */
        Level: "platform" | "tenant" | "project" | "user" | "provider";
        /** @description The state of the limit that refused a call. Figures are decimal strings. */
        LimitBreach: {
            held: string;
            kind: components["schemas"]["LimitKind"];
            level: components["schemas"]["Level"];
            limit: string;
            needed: string;
            /** @description The name of the tenant, project or user that owns the limit. */
            owner: string;
            /** Format: date-time */
            resets_at?: string | null;
            used: string;
        };
        /** @enum {string} */
        LimitKind: "monthly_budget" | "daily_budget" | "rpm" | "tpm" | "concurrency" | "tokens_per_request" | "queue" | "batch_jobs" | "run_steps" | "run_seconds" | "grace_budget" | "long_slots";
        /** @description An absent limit does not bind; zero allows nothing. */
        Limits: {
            /**
             * Format: int32
             * @default null
             */
            batch_jobs?: number | null;
            /**
             * Format: int32
             * @default null
             */
            concurrency?: number | null;
            /** @default null */
            daily_budget?: components["schemas"]["Money"] | null;
            /** @default null */
            monthly_budget?: components["schemas"]["Money"] | null;
            /**
             * Format: int32
             * @default null
             */
            queue?: number | null;
            /**
             * Format: int32
             * @default null
             */
            rpm?: number | null;
            /**
             * Format: int32
             * @default null
             */
            run_seconds?: number | null;
            /**
             * Format: int32
             * @default null
             */
            run_steps?: number | null;
            /**
             * Format: int32
             * @default null
             */
            tokens_per_request?: number | null;
            /**
             * Format: int32
             * @default null
             */
            tpm?: number | null;
        };
        /** @description Who is signed in, and to what. */
        Me: {
            /** @description Of every amount in this API. */
            currency: string;
            email: string;
            environment: string;
            /**
             * Format: date-time
             * @description When the token ends. Null for a sandbox's.
             */
            expires_at: string | null;
            /** Format: uuid */
            id: string;
            name: string;
            permissions: components["schemas"]["Permission"][];
            roles: components["schemas"]["Role"][];
        };
        MemberRole: {
            reason?: string | null;
            role: components["schemas"]["TenantRole"];
        };
        Membership: {
            role: components["schemas"]["TenantRole"];
            workspace: string;
            /** Format: uuid */
            workspace_id: string;
        };
        Migration: {
            /**
             * Format: uuid
             * @description Present when the move is to a weaker tier.
             */
            approval_id?: string | null;
            /** Format: date-time */
            created_at: string;
            destination: components["schemas"]["Home"];
            /** @description Why it failed, or why it is being retried. */
            error?: string | null;
            /** Format: date-time */
            finished_at?: string | null;
            from: components["schemas"]["Tier"];
            /** Format: uuid */
            id: string;
            reason: string;
            requested_by: string;
            /**
             * Format: int64
             * @description The version of the route that the switch made.
             */
            routing_version?: number | null;
            source: components["schemas"]["Home"];
            /** Format: date-time */
            started_at?: string | null;
            state: components["schemas"]["MigrationState"];
            steps: components["schemas"]["MigrationStep"][];
            /** @description Sizes when the move was requested. */
            stores: components["schemas"]["StoreSize"][];
            /**
             * Format: date-time
             * @description When the register named the new home. From then on the move cannot be cancelled.
             */
            switched_at?: string | null;
            tenant: string;
            tenant_name: string;
            to: components["schemas"]["Tier"];
            verification: components["schemas"]["StoreVerification"][];
            /**
             * Format: int64
             * @description How long the tenant's writes waited at the fence.
             */
            write_pause_ms?: number | null;
        };
        /** @description What a move would do. Asking for it changes nothing. */
        MigrationPlan: {
            /** @description The move can be requested only if all have passed. */
            checks: components["schemas"]["PlanCheck"][];
            /**
             * Format: int64
             * @description The copy's duration at the default speed limit; verification comes on top.
             */
            estimated_seconds: number;
            /** @description What the destination tier keeps apart from other tenants, and what it shares with them. */
            isolates: string;
            /** @description The move is to a weaker tier, so security must agree. */
            needs_approval: boolean;
            /** Format: int64 */
            routing_version: number;
            /** @description Absent when no server suits; a failed check says why. */
            server?: string | null;
            shares: string;
            source: components["schemas"]["Home"];
            stores: components["schemas"]["StoreSize"][];
            tenant: string;
            to: components["schemas"]["Tier"];
        };
        /** @enum {string} */
        MigrationState: "awaiting_approval" | "queued" | "running" | "rolling_back" | "done" | "failed" | "cancelled" | "denied";
        MigrationStep: {
            /** Format: int64 */
            bytes: number;
            /** Format: date-time */
            finished_at?: string | null;
            /**
             * Format: int64
             * @description Rows copied or verified; for `catch_up` and `fence`, changes replayed.
             */
            rows: number;
            /**
             * Format: int64
             * @description Known for `copy` and `verify`. A tenant that is writing can take `rows` past it.
             */
            rows_total?: number | null;
            /** Format: date-time */
            started_at?: string | null;
            state: components["schemas"]["MigrationStepState"];
            step: components["schemas"]["MigrationStepKind"];
        };
        /**
         * @description In the order they run.
         * @enum {string}
         */
        MigrationStepKind: "provision" | "copy" | "catch_up" | "verify" | "fence" | "switch" | "purge";
        /** @enum {string} */
        MigrationStepState: "pending" | "running" | "done" | "stopped";
        ModelCharge: {
            charged: components["schemas"]["Money"];
            model: string;
        };
        ModelConfig: {
            cost?: components["schemas"]["Tariff"] | null;
            /** Format: int32 */
            dimensions?: number | null;
            /**
             * Format: date-time
             * @description When a new price starts to apply; at once by default.
             */
            effective_at?: string | null;
            fallbacks?: components["schemas"]["Fallback"][];
            /**
             * Format: int32
             * @description An embedding model has `dimensions` instead.
             */
            max_output_tokens?: number | null;
            name: string;
            price?: components["schemas"]["Tariff"] | null;
            provider: string;
            /** @description The provider's name for it; `name` by default. */
            upstream_model?: string | null;
        };
        /**
         * @description An exact amount in the platform's currency.
         * @example 12.50
         */
        Money: string;
        NewAccount: {
            email: string;
            name: string;
            /** @description At least 12 characters. */
            password: components["schemas"]["Sensitive"];
            reason?: string | null;
            roles: components["schemas"]["Role"][];
        };
        NewDatabaseServer: {
            /** @description `postgres://user:password@host:port/database`, for a role that may create databases and roles. Never shown again. */
            admin_url: components["schemas"]["Sensitive"];
            /** @description Kept for one silo tenant, rather than shared by the other tiers. */
            dedicated?: boolean;
            name: string;
            reason: string;
            /** @description When set, tenants bound to another region are not placed here. */
            region?: string | null;
        };
        NewIncrease: {
            /** @description A decimal string, added to the limit. */
            amount: string;
            kind: components["schemas"]["LimitKind"];
            reason: string;
            /**
             * Format: uuid
             * @description A project's or user's id; the tenant itself if absent.
             */
            scope_id?: string | null;
            /**
             * Format: int32
             * @description At most 31 days.
             */
            seconds: number;
        };
        NewKey: {
            /** Format: date-time */
            expires_at?: string | null;
            name: string;
            /** @description A project's name; `default` if absent. */
            project?: string | null;
            reason?: string | null;
            role?: components["schemas"]["TenantRole"] | null;
            /** @description A user's subject. */
            user?: string | null;
        };
        NewMigration: {
            /**
             * Format: int32
             * @description How fast the copy may read. Absent: 64 MiB a second.
             */
            bytes_per_second?: number | null;
            reason: string;
            /** @description The destination server's name. Absent: the tenant's present server if it suits, else the least used that does. */
            server?: string | null;
            /**
             * Format: int32
             * @description A move that has not switched by then rolls back. Absent: four hours.
             */
            time_limit_seconds?: number | null;
            to: components["schemas"]["Tier"];
        };
        NewUser: {
            limits?: components["schemas"]["Limits"];
            /** @description The `sub` claim of the user's tokens. It never changes. */
            subject: string;
        };
        /** @enum {string} */
        Outcome: "ok" | "interrupted" | "failed" | "lost";
        Page_ApiKey: {
            items: {
                /** Format: date-time */
                created_at: string;
                /** Format: date-time */
                expires_at: string | null;
                /** Format: uuid */
                id: string;
                issued_by: components["schemas"]["Person"] | null;
                name: string;
                prefix: string;
                project: string;
                /** Format: date-time */
                revoked_at: string | null;
                role: components["schemas"]["TenantRole"];
                state: components["schemas"]["KeyState"];
                /** @description The subject of the user that it acts for. */
                user: string | null;
            }[];
            /** @description Pass it as `after` for the next page. Null on the last. */
            next: string | null;
        };
        Page_Approval: {
            items: {
                /** @description An approved key whose requester can still collect its secret. */
                collectable: boolean;
                /** Format: date-time */
                decided_at: string | null;
                decider: components["schemas"]["Person"] | null;
                decision_reason: string | null;
                /** @description What else the approver should know, a line each. */
                details: string[];
                /**
                 * Format: date-time
                 * @description When it lapses if nobody answers.
                 */
                expires_at: string;
                /**
                 * Format: uuid
                 * @description Also the id of the break-glass session, migration or key that it is for.
                 */
                id: string;
                kind: components["schemas"]["ApprovalKind"];
                reason: string | null;
                /** Format: date-time */
                requested_at: string;
                requester: components["schemas"]["Person"];
                state: components["schemas"]["ApprovalState"];
                /** @description Completes "<requester> asks to …". */
                summary: string;
                /** @description The tenant's slug. */
                tenant: string | null;
            }[];
            /** @description Pass it as `after` for the next page. Null on the last. */
            next: string | null;
        };
        Page_AuditEntry: {
            items: (components["schemas"]["AuditRecord"] & {
                sentence: string;
            })[];
            /** @description Pass it as `after` for the next page. Null on the last. */
            next: string | null;
        };
        Page_BreakGlassSession: {
            items: {
                /** Format: date-time */
                decided_at: string | null;
                decider: components["schemas"]["Person"] | null;
                decision_reason: string | null;
                /**
                 * Format: date-time
                 * @description When an active session ends, or when one that is over did.
                 */
                ends_at: string | null;
                /** Format: uuid */
                id: string;
                /** Format: int32 */
                reads: number;
                reason: string;
                /**
                 * Format: int64
                 * @description By the server's clock; count down from this. Null unless active.
                 */
                remaining_ms: number | null;
                /** Format: date-time */
                requested_at: string;
                requester: components["schemas"]["Person"];
                scopes: components["schemas"]["BreakGlassScope"][];
                /** Format: int32 */
                seconds: number;
                /** Format: date-time */
                started_at: string | null;
                state: components["schemas"]["BreakGlassState"];
                tenant: string;
                tenant_name: string;
                ticket: string;
            }[];
            /** @description Pass it as `after` for the next page. Null on the last. */
            next: string | null;
        };
        Page_LedgerEvent: {
            items: {
                charged: components["schemas"]["Money"];
                /**
                 * Format: uuid
                 * @description The call that a reversal takes back.
                 */
                corrects: string | null;
                cost: components["schemas"]["Money"];
                estimated: boolean;
                /**
                 * Format: uuid
                 * @description For a call, its request id.
                 */
                id: string;
                kind: components["schemas"]["EventKind"];
                model: string;
                /** Format: date-time */
                occurred_at: string;
                outcome: components["schemas"]["Outcome"];
                /** Format: int32 */
                price_version: number;
                project: string;
                provider: string;
                /** @description Which rates of that version applied. */
                rate: string;
                tokens: components["schemas"]["Tokens"];
            }[];
            /** @description Pass it as `after` for the next page. Null on the last. */
            next: string | null;
        };
        Page_Migration: {
            items: {
                /**
                 * Format: uuid
                 * @description Present when the move is to a weaker tier.
                 */
                approval_id?: string | null;
                /** Format: date-time */
                created_at: string;
                destination: components["schemas"]["Home"];
                /** @description Why it failed, or why it is being retried. */
                error?: string | null;
                /** Format: date-time */
                finished_at?: string | null;
                from: components["schemas"]["Tier"];
                /** Format: uuid */
                id: string;
                reason: string;
                requested_by: string;
                /**
                 * Format: int64
                 * @description The version of the route that the switch made.
                 */
                routing_version?: number | null;
                source: components["schemas"]["Home"];
                /** Format: date-time */
                started_at?: string | null;
                state: components["schemas"]["MigrationState"];
                steps: components["schemas"]["MigrationStep"][];
                /** @description Sizes when the move was requested. */
                stores: components["schemas"]["StoreSize"][];
                /**
                 * Format: date-time
                 * @description When the register named the new home. From then on the move cannot be cancelled.
                 */
                switched_at?: string | null;
                tenant: string;
                tenant_name: string;
                to: components["schemas"]["Tier"];
                verification: components["schemas"]["StoreVerification"][];
                /**
                 * Format: int64
                 * @description How long the tenant's writes waited at the fence.
                 */
                write_pause_ms?: number | null;
            }[];
            /** @description Pass it as `after` for the next page. Null on the last. */
            next: string | null;
        };
        Page_RequestSummary: {
            items: {
                charged: components["schemas"]["Money"];
                /** @description The error code of a refusal. */
                code: string | null;
                endpoint: components["schemas"]["Endpoint"] | null;
                /** Format: uuid */
                id: string;
                lane: components["schemas"]["Lane"];
                model: string | null;
                /** Format: date-time */
                occurred_at: string;
                outcome: components["schemas"]["RequestOutcome"];
                project: string | null;
                provider: string | null;
                /** Format: int32 */
                provider_ms: number;
                /** Format: int32 */
                queue_ms: number;
                /** @description The tenant's slug. Null when the credential named nobody. */
                tenant: string | null;
                /** Format: int64 */
                tokens: number;
            }[];
            /** @description Pass it as `after` for the next page. Null on the last. */
            next: string | null;
        };
        Page_TenantUser: {
            items: {
                /** Format: uuid */
                id: string;
                limits: components["schemas"]["Limits"];
                memberships: components["schemas"]["Membership"][];
                subject: string;
            }[];
            /** @description Pass it as `after` for the next page. Null on the last. */
            next: string | null;
        };
        PasswordChange: {
            current: components["schemas"]["Sensitive"];
            new: components["schemas"]["Sensitive"];
        };
        PasswordReset: {
            password: components["schemas"]["Sensitive"];
            reason?: string | null;
        };
        /** @enum {string} */
        Permission: "view_tenants" | "view_directory" | "view_spend" | "view_requests" | "view_audit" | "view_staff" | "view_break_glass" | "break_glass" | "approve" | "revoke_keys" | "grant_increases" | "manage_tenants" | "configure" | "migrate" | "manage_staff";
        /** @description A member of staff, as named on something they did. */
        Person: {
            /** Format: uuid */
            id: string;
            name: string;
        };
        PlanCheck: {
            detail: string;
            name: string;
            passed: boolean;
        };
        PlanConfig: {
            entitlements?: components["schemas"]["Entitlements"];
            /** @description What critical projects may spend past the monthly budget. */
            grace?: components["schemas"]["Money"];
            limits?: components["schemas"]["Limits"];
            name: string;
            /**
             * Format: int32
             * @description Its tenants' share of a busy provider: 1 by default, at most 1000.
             */
            weight?: number | null;
        };
        /** @description Unlike other entries, it leaves an absent field as it is. */
        PlatformConfig: {
            /** @description Fixed once anything has been charged. */
            currency?: string | null;
            /**
             * Format: int32
             * @description The most that temporary increases may add to a limit, as a percentage of it.
             */
            increase_percent_max?: number | null;
            limits?: components["schemas"]["Limits"] | null;
        };
        PriceVersion: {
            cost: components["schemas"]["Tariff"];
            /** Format: date-time */
            effective_at: string;
            price: components["schemas"]["Tariff"];
            /** Format: int32 */
            version: number;
        };
        /** @description The body of every error. */
        Problem: {
            code: components["schemas"]["ProblemCode"];
            /** @description Fit to show to the person who made the request. */
            message: string;
            /** Format: uuid */
            request_id: string;
        };
        /** @enum {string} */
        ProblemCode: "invalid" | "unauthenticated" | "forbidden" | "not_found" | "conflict" | "throttled" | "unavailable" | "internal";
        Project: {
            critical: boolean;
            /** Format: uuid */
            id: string;
            limits: components["schemas"]["Limits"];
            name: string;
        };
        ProjectConfig: {
            /** @description Whether it may use the plan's grace allowance. */
            critical?: boolean;
            limits?: components["schemas"]["Limits"];
            name: string;
            /** @description Where a new project goes: `default` if absent, and made if missing. A project never moves. */
            workspace?: string | null;
        };
        ProviderConfig: {
            api_key?: components["schemas"]["Sensitive"] | null;
            /** @description Azure's dated API. */
            api_version?: string | null;
            base_url: string;
            dialect?: components["schemas"]["Dialect"] | null;
            kind: components["schemas"]["ProviderKind"];
            /**
             * Format: int32
             * @description 64 by default.
             */
            max_concurrency?: number | null;
            name: string;
            region?: string | null;
            /**
             * Format: int32
             * @description The longest silence allowed: 600 by default.
             */
            timeout_seconds?: number | null;
        };
        ProviderHealth: components["schemas"]["Tries"] & {
            /** @description The ten tenants that met the most errors. */
            affected: components["schemas"]["AffectedTenant"][];
            /** Format: int64 */
            affected_total: number;
            /** Format: int64 */
            depth: number;
            name: string;
            /** @description Oldest first. A step with no tries is left out. */
            points: components["schemas"]["ProviderPoint"][];
            region: string | null;
            /** Format: int64 */
            running: number;
            /** Format: int64 */
            slots: number;
        };
        /** @enum {string} */
        ProviderKind: "openai" | "azure" | "anthropic";
        ProviderPoint: components["schemas"]["Tries"] & {
            /** Format: date-time */
            at: string;
        };
        Queue: {
            /** Format: int64 */
            depth: number;
            /** Format: int64 */
            oldest_ms: number;
            /** Format: int64 */
            running: number;
        };
        QueueReport: {
            /** @description One for each provider that is full while calls wait for it. */
            crowding: components["schemas"]["Crowding"][];
            /** Format: int32 */
            minutes: number;
            /** @description The 200 with the oldest calls, then the most tokens. */
            rows: components["schemas"]["QueueRow"][];
            /** Format: int64 */
            total: number;
        };
        /** @description One tenant in one lane. The first three figures are of this moment; the rest cover the window. */
        QueueRow: {
            /** Format: int64 */
            calls: number;
            /** Format: int64 */
            depth: number;
            lane: components["schemas"]["Lane"];
            /** Format: int64 */
            mean_wait_ms: number | null;
            /** Format: int64 */
            oldest_ms: number;
            /** Format: int64 */
            running: number;
            /**
             * Format: double
             * @description Of all tokens served, from 0 to 1.
             */
            share: number;
            /**
             * Format: double
             * @description Over all the tenant's runs in the window, in either lane.
             */
            steps_per_run: number | null;
            tenant: string;
            tenant_name: string;
            /**
             * Format: double
             * @description Of calls and refusals together, from 0 to 1.
             */
            throttle_rate: number;
            /** Format: int64 */
            throttled: number;
            /** Format: int64 */
            tokens: number;
            /** Format: int64 */
            tokens_per_request: number | null;
            /** Format: int32 */
            weight: number;
        };
        /** @description Figures are decimal strings: amounts for a budget, else counts. */
        Quota: {
            held: string;
            increase: string;
            kind: components["schemas"]["LimitKind"];
            level: components["schemas"]["Level"];
            /** @description With `increase` added. */
            limit: string;
            owner: string;
            /**
             * Format: date-time
             * @description Only a budget has one; a rate is counted over the last 60 seconds.
             */
            resets_at: string | null;
            /**
             * Format: uuid
             * @description The id of the tenant, project or user that owns the limit.
             */
            scope_id: string;
            state: components["schemas"]["QuotaState"];
            /** @description Null for a limit that is checked call by call, such as tokens per request. */
            used: string | null;
        };
        /**
         * @description Ordered from best to worst.
         * @enum {string}
         */
        QuotaState: "unlimited" | "ok" | "near" | "throttled" | "grace" | "exhausted";
        /** @description Why something is done, for the audit trail. */
        Reason: {
            reason?: string | null;
        };
        RequestDetail: components["schemas"]["RequestSummary"] & {
            attempts: components["schemas"]["Attempt"][];
            /** @description The call's ledger event, then any that correct it. */
            events: components["schemas"]["LedgerEvent"][];
            /** @description Fit to send to the customer: it names no other tenant, no provider and no cost. */
            explanation: string;
            key_prefix: string | null;
            /** Format: int64 */
            policy_version: number | null;
            refusal: components["schemas"]["RequestRefusal"] | null;
            run_id: string | null;
            user: string | null;
            /** @description The limit that last kept it waiting, in words. */
            waited_for: string | null;
        };
        /** @enum {string} */
        RequestOutcome: "ok" | "interrupted" | "failed" | "lost" | "refused";
        RequestRefusal: {
            breach: components["schemas"]["LimitBreach"] | null;
            message: string;
            /** Format: int32 */
            status: number;
        };
        RequestSummary: {
            charged: components["schemas"]["Money"];
            /** @description The error code of a refusal. */
            code: string | null;
            endpoint: components["schemas"]["Endpoint"] | null;
            /** Format: uuid */
            id: string;
            lane: components["schemas"]["Lane"];
            model: string | null;
            /** Format: date-time */
            occurred_at: string;
            outcome: components["schemas"]["RequestOutcome"];
            project: string | null;
            provider: string | null;
            /** Format: int32 */
            provider_ms: number;
            /** Format: int32 */
            queue_ms: number;
            /** @description The tenant's slug. Null when the credential named nobody. */
            tenant: string | null;
            /** Format: int64 */
            tokens: number;
        };
        /** @enum {string} */
        Role: "support" | "finance" | "security" | "operator" | "admin";
        /** @description Sent as a body, because people paste whole API keys. */
        Search: {
            text: string;
        };
        SearchHit: {
            detail: string;
            /** Format: uuid */
            id: string;
            kind: components["schemas"]["HitKind"];
            /** @description The slug of the tenant that it is, or belongs to. */
            tenant: string | null;
            title: string;
        };
        /** @description A password, token or key: text on the wire, hidden from `Debug`. */
        Sensitive: string;
        Series: {
            /** @description Every day in the range, oldest first. */
            days: components["schemas"]["SpendDay"][];
            /**
             * Format: int32
             * @description How long each point of `traffic` is.
             */
            step_minutes: number;
            /** @description The zone that draws the days: the tenant's, or UTC for the fleet. */
            time_zone: string;
            /** @description Every step in the range, oldest first. */
            traffic: components["schemas"]["TrafficPoint"][];
        };
        SignIn: {
            email: string;
            password: components["schemas"]["Sensitive"];
        };
        SignedIn: {
            me: components["schemas"]["Me"];
            token: components["schemas"]["Sensitive"];
        };
        /** @description In the tenant's present month. */
        Spend: {
            charged: components["schemas"]["Money"];
            cost: components["schemas"]["Money"];
            /** @description Set aside for calls that are open now. */
            held: components["schemas"]["Money"];
            /** Format: int64 */
            requests: number;
        };
        SpendDay: {
            charged: components["schemas"]["Money"];
            cost: components["schemas"]["Money"];
            /** Format: date */
            day: string;
            /** @description Empty for the fleet. */
            models: components["schemas"]["ModelCharge"][];
            /** Format: int64 */
            requests: number;
        };
        Statement: {
            /** @description The highest charge first. */
            lines: components["schemas"]["StatementLine"][];
            month: string;
            /** @description The months that have usage, newest first. */
            months: string[];
            period: components["schemas"]["BillingPeriod"];
            tenant: string;
            tenant_name: string;
            time_zone: string;
            total: components["schemas"]["UsageTotal"];
        };
        StatementLine: components["schemas"]["UsageTotal"] & {
            model: string;
        };
        StoreDigest: {
            /** Format: int64 */
            rows: number;
            /** @description Of every row, in key order. */
            sha256: string;
        };
        /** @description How much of one store belongs to the tenant. */
        StoreSize: {
            /** Format: int64 */
            bytes: number;
            label: string;
            /** Format: int64 */
            rows: number;
            store: string;
        };
        /** @description One store in both homes, as of the same instant. */
        StoreVerification: {
            destination: components["schemas"]["StoreDigest"];
            label: string;
            matches: boolean;
            source: components["schemas"]["StoreDigest"];
            store: string;
        };
        /** @description Rates per million tokens. A class with no rate of its own takes that of `input` or `output`. */
        Tariff: {
            /**
             * Format: int32
             * @description In a variant: these rates cover the whole call once its input is longer than this.
             */
            above_input_tokens?: number | null;
            cache_write?: components["schemas"]["Money"] | null;
            cache_write_long?: components["schemas"]["Money"] | null;
            cached_input?: components["schemas"]["Money"] | null;
            input: components["schemas"]["Money"];
            output?: components["schemas"]["Money"] | null;
            reasoning?: components["schemas"]["Money"] | null;
            /** @description In a variant: the provider's service tier that these rates are for, such as `priority` or `flex`. */
            service_tier?: string | null;
            variants?: components["schemas"]["Tariff"][];
        };
        TenantConfig: {
            /** @description Absent allows all. */
            allowed_providers?: string[] | null;
            cache?: components["schemas"]["CacheMode"] | null;
            embedding_model?: string | null;
            limits?: components["schemas"]["Limits"];
            name: string;
            plan?: string | null;
            project?: components["schemas"]["ProjectConfig"][];
            region?: string | null;
            slug: string;
            tier?: components["schemas"]["Tier"] | null;
            /** @description An IANA name; `UTC` by default. */
            time_zone?: string | null;
        };
        TenantDetail: components["schemas"]["TenantSummary"] & {
            /** Format: date-time */
            created_at: string;
            /** @description Whether it has ever had a key or a token issuer. If so, staff need approval to add one. */
            has_credentials: boolean;
            home: components["schemas"]["TenantHome"];
            /**
             * Format: int32
             * @description The most that increases may add to a limit, as a percentage of it.
             */
            increase_percent_max: number;
            /** @description Those that have not expired. */
            increases: components["schemas"]["Increase"][];
            period: components["schemas"]["BillingPeriod"];
            /** Format: int64 */
            policy_version: number;
            quotas: components["schemas"]["Quota"][];
            /** @description Send it back, edited, in `POST /api/config`. */
            settings: components["schemas"]["TenantConfig"];
            token_issuer: components["schemas"]["TokenIssuer"] | null;
        };
        TenantFile: {
            /** Format: int64 */
            bytes: number;
            /** Format: date-time */
            created_at: string;
            filename: string;
            id: string;
            purpose: string;
        };
        TenantHome: {
            database: string;
            /** Format: int64 */
            routing_version: number;
            schema: string;
            server: string;
        };
        /**
         * @description What a tenant's credential may do: call models, or also manage the tenant.
         * @enum {string}
         */
        TenantRole: "member" | "admin";
        /** @enum {string} */
        TenantStatus: "active" | "suspended";
        TenantSummary: {
            attention: components["schemas"]["Attention"][];
            budget: components["schemas"]["Money"] | null;
            /** @description The charge by the end of the month at the pace of the last week, whatever the budget. */
            forecast: components["schemas"]["Money"];
            /** Format: uuid */
            id: string;
            name: string;
            plan: string | null;
            queue: components["schemas"]["Queue"];
            /** @description The worst state among the tenant's own limits. */
            quota_state: components["schemas"]["QuotaState"];
            slug: string;
            spend: components["schemas"]["Spend"];
            status: components["schemas"]["TenantStatus"];
            tier: components["schemas"]["Tier"];
            time_zone: string;
            /** @description The charge on each of the last 14 days, ending with today. */
            trend: components["schemas"]["Money"][];
        };
        TenantUser: {
            /** Format: uuid */
            id: string;
            limits: components["schemas"]["Limits"];
            memberships: components["schemas"]["Membership"][];
            subject: string;
        };
        /**
         * @description Ordered from the weakest boundary to the strongest.
         * @enum {string}
         */
        Tier: "pool" | "shard" | "bridge" | "silo";
        /** @description Whose JWTs a tenant accepts. */
        TokenIssuer: {
            audience: string;
            issuer: string;
            jwks_url: string;
        };
        /** @description Token counts by class. The classes never overlap, whatever the provider's own convention. */
        Tokens: {
            /** Format: int64 */
            cache_write: number;
            /**
             * Format: int64
             * @description Written with the provider's longer time to live.
             */
            cache_write_long: number;
            /** Format: int64 */
            cached_input: number;
            /**
             * Format: int64
             * @description Input neither read from nor written to a prompt cache.
             */
            input: number;
            /**
             * Format: int64
             * @description Output other than reasoning.
             */
            output: number;
            /** Format: int64 */
            reasoning: number;
        };
        TrafficPoint: {
            /** Format: date-time */
            at: string;
            /** Format: int64 */
            calls: number;
            /**
             * Format: int64
             * @description Of the deepest single queue.
             */
            depth: number;
            /**
             * Format: int64
             * @description Null when no call ended.
             */
            mean_wait_ms: number | null;
            /**
             * Format: int64
             * @description The longest that any call had been waiting.
             */
            oldest_ms: number;
            /** Format: int64 */
            throttled: number;
            /** Format: int64 */
            tokens: number;
        };
        Tries: {
            /** Format: int64 */
            attempts: number;
            /** Format: int64 */
            errors: number;
            /** Format: int64 */
            failovers: number;
            /**
             * Format: int64
             * @description The mean time until a response began.
             */
            latency_ms: number | null;
            /**
             * Format: int64
             * @description Of the errors, the 429s.
             */
            rate_limited: number;
        };
        UsageTotal: {
            charged: components["schemas"]["Money"];
            cost: components["schemas"]["Money"];
            /**
             * Format: int64
             * @description Of the requests, those whose tokens were estimated.
             */
            estimated_requests: number;
            margin: components["schemas"]["Money"];
            /** Format: int64 */
            requests: number;
            tokens: components["schemas"]["Tokens"];
        };
        Workspace: {
            /** Format: uuid */
            id: string;
            /** Format: int64 */
            members: number;
            name: string;
            projects: components["schemas"]["Project"][];
        };
        WorkspaceName: {
            name: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    list_approvals: {
        parameters: {
            query?: {
                state?: components["schemas"]["ApprovalState"];
                /** @description A tenant's slug. */
                tenant?: string;
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Approval"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_approval: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Approval"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approve: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Approval"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deny: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Approval"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    withdraw: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Approval"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_audit_entries: {
        parameters: {
            query?: {
                /** @description A tenant's slug. */
                tenant?: string;
                actor?: string;
                topic?: components["schemas"]["AuditTopic"];
                action?: string;
                outcome?: components["schemas"]["AuditOutcome"];
                /** @description The id of an entry, of what it is about, or of the request that caused it. */
                id?: string;
                from?: string;
                /** @description Exclusive. */
                until?: string;
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_AuditEntry"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_break_glass: {
        parameters: {
            query?: {
                state?: components["schemas"]["BreakGlassState"];
                /** @description A tenant's slug. */
                tenant?: string;
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_BreakGlassSession"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    request_break_glass: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["BreakGlassRequest"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BreakGlassSession"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_break_glass: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BreakGlassSession"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approve_break_glass: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BreakGlassSession"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deny_break_glass: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BreakGlassSession"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    end_break_glass: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BreakGlassSession"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_files: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BreakGlassFiles"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_file: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                file: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BreakGlassFile"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_catalog: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Catalog"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    apply_config: {
        parameters: {
            query?: {
                /** @description Report the changes and make none. */
                dry_run?: boolean;
                /** @description Refuse if any entry exists already. */
                only_new?: boolean;
                reason?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Config"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Applied"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_me: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Me"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    change_password: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordChange"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_migrations: {
        parameters: {
            query?: {
                tenant?: string;
                state?: components["schemas"]["MigrationState"];
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Migration"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_migration: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Migration"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approve_migration: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Migration"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    cancel_migration: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Migration"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_openapi: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, never>;
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_plan: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_provider_health: {
        parameters: {
            query?: {
                /** @description How far back to count: 15 by default, at most a week's. */
                minutes?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProviderHealth"][];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_provider: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_queues: {
        parameters: {
            query?: {
                /** @description How far back to count: 15 by default, at most a week's. */
                minutes?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["QueueReport"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_requests: {
        parameters: {
            query?: {
                /** @description A tenant's slug. */
                tenant?: string;
                outcome?: components["schemas"]["RequestOutcome"];
                model?: string;
                provider?: string;
                lane?: components["schemas"]["Lane"];
                /** @description Only requests that waited at least this long. */
                queue_ms_min?: number;
                /** @description How far back to look: 60 by default, at most a week's. */
                minutes?: number;
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_RequestSummary"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_request: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RequestDetail"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    search: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Search"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SearchHit"][];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_fleet_series: {
        parameters: {
            query?: {
                /** @description Of spend, ending with today: 30 by default, at most 400. */
                days?: number;
                /** @description Of traffic, ending now: 60 by default, at most a week's. */
                minutes?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Series"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_servers: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DatabaseServer"][];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    register_server: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewDatabaseServer"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DatabaseServer"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    sign_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SignIn"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SignedIn"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    sign_out: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_accounts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"][];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    create_account: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewAccount"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    set_account_access: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AccountAccess"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    reset_password: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordReset"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_tenants: {
        parameters: {
            query?: {
                /** @description Part of a name or slug. */
                q?: string;
                tier?: components["schemas"]["Tier"];
                status?: components["schemas"]["TenantStatus"];
                quota?: components["schemas"]["QuotaState"];
                plan?: string;
                /** @description Only tenants that need attention, or only those that do not. */
                attention?: boolean;
                /** @description `attention` by default. Names run from A; all else has the most, or the worst, first. */
                sort?: "attention" | "name" | "spend" | "forecast" | "budget_used" | "queue_age" | "quota" | "tier";
                reverse?: boolean;
                offset?: number;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Fleet"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_tenant: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TenantDetail"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_events: {
        parameters: {
            query?: {
                /** @description Such as `2027-01`; the tenant's present month by default. */
                month?: string;
                /** @description One day in the tenant's time zone, in place of a month. */
                day?: string;
                model?: string;
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_LedgerEvent"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    grant_increase: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewIncrease"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    end_increase: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_keys: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ApiKey"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    issue_key: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewKey"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IssuedKey"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    revoke_key: {
        parameters: {
            query?: {
                reason?: string;
            };
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    collect_key: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IssuedKey"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    set_key_expiry: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["KeyExpiry"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    rotate_key: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["KeyRotation"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IssuedKey"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    plan_migration: {
        parameters: {
            query: {
                to: components["schemas"]["Tier"];
                server?: string;
            };
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MigrationPlan"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    start_migration: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewMigration"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Migration"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    create_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ProjectConfig"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    change_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ProjectConfig"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resume_tenant: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_tenant_series: {
        parameters: {
            query?: {
                /** @description Of spend, ending with today: 30 by default, at most 400. */
                days?: number;
                /** @description Of traffic, ending now: 60 by default, at most a week's. */
                minutes?: number;
            };
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Series"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_statement: {
        parameters: {
            query?: {
                /** @description Such as `2027-01`; the tenant's present month by default. */
                month?: string;
            };
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Statement"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    suspend_tenant: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reason"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_timeline: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_AuditEntry"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    get_token_issuer: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TokenIssuer"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    set_token_issuer: {
        parameters: {
            query?: {
                reason?: string;
            };
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TokenIssuer"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    remove_token_issuer: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_users: {
        parameters: {
            query?: {
                /** @description Part of a subject. */
                q?: string;
                /** @description The `next` of the page before. */
                after?: string;
                /** @description 50 by default, at most 500. */
                limit?: number;
            };
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_TenantUser"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    create_user: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewUser"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_user: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    set_user_limits: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Limits"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_workspaces: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Workspace"][];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    create_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WorkspaceName"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    rename_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WorkspaceName"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    set_membership: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
                user: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MemberRole"];
            };
        };
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    remove_membership: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                slug: string;
                id: string;
                user: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Success */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changed"];
                };
            };
            /** @description An error */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
}
