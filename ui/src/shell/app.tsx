import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { api, createQueryClient } from "~/api/control";
import { MeContext } from "~/api/me";
import { commands, type Ipc } from "~/api/tauri";
import { Button } from "~/components/button";
import { Failure } from "~/components/states";
import { router } from "~/routes";
import { ConnectScreen } from "~/screens/connect/connect";
import { Mark } from "./mark";
import { type ChangeSession, SessionContext, useSession } from "./session";

const signedOutClient = new QueryClient({ defaultOptions: { mutations: { networkMode: "always", gcTime: 0 } } });

export function App() {
  const [status, setStatus] = useState<Ipc["Status"]>();
  const [error, setError] = useState<unknown>();
  const [expired, setExpired] = useState(false);
  useEffect(() => {
    if (!error) commands.status().then(setStatus, setError);
  }, [error]);

  const change: ChangeSession = async (command) => {
    await command();
    setExpired(false);
    setStatus(await commands.status());
  };

  if (!status) return <Waiting error={error} onRetry={() => setError(undefined)} />;
  if (!status.session) {
    return (
      <QueryClientProvider client={signedOutClient}>
        <ConnectScreen status={status} expired={expired} change={change} />
      </QueryClientProvider>
    );
  }
  return (
    <SessionContext value={{ session: status.session, change }}>
      <SessionQueries
        key={JSON.stringify(status.session)}
        onEnded={() => change(commands.signOut).then(() => setExpired(true))}
      />
    </SessionContext>
  );
}

function SessionQueries({ onEnded }: { onEnded: () => void }) {
  const [client] = useState(() => createQueryClient(onEnded));
  return (
    <QueryClientProvider client={client}>
      <SignedIn />
    </QueryClientProvider>
  );
}

function SignedIn() {
  const { change } = useSession();
  const me = api.useQuery("get", "/api/me");
  if (!me.data) {
    return <Waiting error={me.error} onRetry={me.refetch} onLeave={() => change(commands.signOut)} />;
  }
  return (
    <MeContext value={me.data}>
      <RouterProvider router={router} />
    </MeContext>
  );
}

function Waiting({ error, onRetry, onLeave }: { error: unknown; onRetry: () => void; onLeave?: () => void }) {
  return (
    <main className="waiting">
      <Mark size={48} />
      {error ? <Failure error={error} onRetry={onRetry} /> : <p className="dim">Connecting…</p>}
      {Boolean(error) && onLeave && (
        <Button variant="quiet" onClick={onLeave}>
          Sign out
        </Button>
      )}
    </main>
  );
}
