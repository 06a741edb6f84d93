// Made by `npm run generate` from `bulkhead-console --ipc-schema`. Do not edit.
export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Chart: {
            /** Format: int32 */
            height: number;
            rule?: components["schemas"]["ChartRule"] | null;
            series: components["schemas"]["ChartSeries"][];
            /** @description The label of each equal step along the x axis; as many are printed as fit. */
            slots: string[];
            /** @description The slot whose period has not ended. Its bars are drawn faint. */
            unfinished?: number | null;
            unit: components["schemas"]["ChartUnit"];
            /** Format: int32 */
            width: number;
        };
        /** @enum {string} */
        ChartMark: "bar" | "area" | "line" | "dashed";
        /** @description A dashed horizontal line, such as a budget. */
        ChartRule: {
            label: string;
            /** Format: double */
            value: number;
        };
        ChartSeries: {
            /** @description Its place in the palette. */
            ink: number;
            mark: components["schemas"]["ChartMark"];
            /** @description One for each slot. A missing value leaves a gap. */
            values: (number | null)[];
        };
        ChartUnit: {
            /** @enum {string} */
            kind: "money";
            symbol: string;
        } | {
            /** @enum {string} */
            kind: "milliseconds";
        } | {
            /** @enum {string} */
            kind: "count";
        };
        Drawing: {
            /** @description One for each slot, in order. */
            hits: components["schemas"]["Hit"][];
            svg: string;
        };
        /** @description In pixels from the top left. */
        Hit: {
            /** Format: int32 */
            bottom: number;
            /** Format: int32 */
            left: number;
            /** Format: int32 */
            right: number;
            /** Format: int32 */
            top: number;
        };
        /** @description Why a command failed: a code that the page can branch on, and a sentence for the person. */
        Problem: {
            code: string;
            message: string;
        };
        Profile: {
            email: string;
            url: string;
        };
        Request: {
            body?: unknown;
            method: string;
            /** @description With its query. */
            path: string;
        };
        Response: {
            body: unknown;
            /** Format: int32 */
            status: number;
        };
        Session: {
            /** @description False when the token is held in memory only. */
            in_keyring: boolean;
            /** @enum {string} */
            kind: "server";
            profile: components["schemas"]["Profile"];
        } | {
            /** @enum {string} */
            kind: "sandbox";
            /** @enum {string} */
            role: "support" | "finance" | "security" | "operator" | "admin";
            stories: components["schemas"]["Story"][];
        };
        /** @description What the first screen needs. */
        Status: {
            has_keyring: boolean;
            profiles: components["schemas"]["Profile"][];
            session?: components["schemas"]["Session"] | null;
        };
        /** @description Something worth finding in the demo data. */
        Story: {
            detail: string;
            /** @enum {string} */
            role: "support" | "finance" | "security" | "operator" | "admin";
            /** @description `tenant`, `spend`, `break_glass` or `migration`. */
            screen: string;
            tenant: string;
            title: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
