import { MutationCache, type Query, QueryCache, QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import type { components, paths } from "./generated/control";
import { isOutage, type Problem, problemOf } from "./problem";
import { commands } from "./tauri";

export type Api = components["schemas"];

/** The query parameters of a GET route. */
export type QueryOf<Path extends keyof paths> = paths[Path] extends { get: { parameters: { query?: infer Query } } }
  ? NonNullable<Query>
  : never;

const POLL_MS = 4000;

/** Rust adds the address and the token. Every failure is thrown as a Problem. */
async function throughRust(request: Request): Promise<Response> {
  const { pathname, search } = new URL(request.url);
  const text = await request.text();
  const { status, body } = await commands.request({
    method: request.method,
    path: pathname + search,
    body: text ? JSON.parse(text) : null,
  });
  if (status < 300) return Response.json(body);
  const { code, message = `The server answered ${status}`, request_id } = (body ?? {}) as Partial<Api["Problem"]>;
  throw { status, code, message, requestId: request_id } satisfies Problem;
}

/** For changes: `await control.POST(...)`. */
export const control = createFetchClient<paths>({ baseUrl: "https://control.invalid", fetch: throughRust });

/** For reads: `api.useQuery("get", ...)`. They poll, and refresh after every change. */
export const api = createQueryHooks(control);

/** The body of a call to `control`, which throws rather than answer without one. */
export const answerOf = async <Body>(call: Promise<{ data?: Body }>) => (await call).data as Body;

/** Query options: poll at this pace. A refusal is not repeated, because each one is audited. */
export const pollEvery = (ms: number) => ({
  refetchInterval: ({ state }: { state: { error: unknown } }) => (!state.error || isOutage(state.error)) && ms,
});

/** Query options for tenant content: each read is on record, so it happens once and is dropped with its view. */
export const readOnce = { meta: { once: true }, refetchInterval: false, staleTime: Infinity, gcTime: 0 } as const;

/** Selects the queries on screen, but for those read once. */
export const polled = { type: "active", predicate: (query: Query) => !query.meta?.once } as const;

/** One for each session, so that nothing one person saw is shown to the next. */
export function createQueryClient(onSessionEnded: () => void): QueryClient {
  const client: QueryClient = new QueryClient({
    defaultOptions: {
      queries: { ...pollEvery(POLL_MS), retry: false, networkMode: "always" },
      mutations: { networkMode: "always", gcTime: 0 },
    },
    queryCache: new QueryCache({ onError: (error) => problemOf(error).status === 401 && onSessionEnded() }),
    mutationCache: new MutationCache({ onSuccess: () => void client.invalidateQueries(polled) }),
  });
  return client;
}
