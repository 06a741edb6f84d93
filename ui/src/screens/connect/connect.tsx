import { useMutation } from "@tanstack/react-query";
import { ArrowRight, X } from "lucide-react";
import { useState } from "react";
import { commands, type Ipc, type Role } from "~/api/tauri";
import { Button } from "~/components/button";
import { Form, type Values } from "~/components/dialogs";
import { TextField } from "~/components/fields";
import { ErrorNotice, Notice } from "~/components/states";
import { toast } from "~/components/toast";
import { Mark } from "~/shell/mark";
import { ROLE_OPTIONS } from "~/shell/roles";
import type { ChangeSession } from "~/shell/session";
import "./connect.css";

type Props = { status: Ipc["Status"]; expired: boolean; change: ChangeSession };

export function ConnectScreen(props: Props) {
  return (
    <main className="connect">
      <header>
        <Mark size={44} />
        <h1>Bulkhead</h1>
        <p className="dim">Spend, queues, quotas and isolation for every tenant, with audited access.</p>
      </header>
      <div className="connect-panels">
        <OpenSandbox change={props.change} />
        <SignIn {...props} />
      </div>
    </main>
  );
}

function OpenSandbox({ change }: { change: ChangeSession }) {
  const open = useMutation({ mutationFn: (role: Role) => change(() => commands.openSandbox(role)) });
  return (
    <section className="stack">
      <div>
        <h2 className="dialog-title">Open the sandbox</h2>
        <p className="dim">Invented tenants and a simulated provider, on this computer. Pick a role to start as.</p>
      </div>
      <div className="connect-roles">
        {ROLE_OPTIONS.map(({ value, label, help, icon: Icon }) => (
          <button key={value} type="button" disabled={open.isPending} onClick={() => open.mutate(value)}>
            <Icon />
            <span>
              <strong>{label}</strong>
              <span className="truncate small dim">{help}</span>
            </span>
            {open.isPending && open.variables === value ? <span className="spinner" /> : <ArrowRight className="dim" />}
          </button>
        ))}
      </div>
      {open.isPending && <Notice tone="progress">Starting the sandbox. The first time, it loads its history.</Notice>}
      <ErrorNotice error={open.error} />
    </section>
  );
}

function SignIn({ status, expired, change }: Props) {
  const [profile, setProfile] = useState(status.profiles[0]);
  const signIn = useMutation({
    mutationFn: ({ text }: Values) =>
      change(() => commands.signIn({ url: text("url"), email: text("email") }, text("password"))),
  });
  return (
    <section className="stack">
      <div>
        <h2 className="dialog-title">Sign in</h2>
        <p className="dim">Connect to your company’s control plane with your staff account.</p>
      </div>
      {expired && <Notice tone="attention">Your session has ended. Sign in again.</Notice>}
      <Form key={JSON.stringify(profile)} className="stack" onSubmit={signIn.mutate}>
        <TextField
          label="Control plane"
          name="url"
          placeholder="https://bulkhead.example.com"
          defaultValue={profile?.url}
        />
        <TextField label="Email" name="email" defaultValue={profile?.email} />
        <TextField label="Password" name="password" type="password" />
        <ErrorNotice error={signIn.error} />
        <Button type="submit" variant="primary" busy={signIn.isPending}>
          Sign in
        </Button>
        <p className="small dim">
          {status.has_keyring
            ? "Your token is kept in the system keyring."
            : "There is no system keyring here, so your token is kept in memory only, until the console closes."}
        </p>
      </Form>
      {status.profiles.length > 0 && (
        <ul aria-label="Recent connections">
          <li className="label">Recent</li>
          {status.profiles.map((recent) => (
            <li key={`${recent.email} ${recent.url}`} className="row small">
              <button type="button" className="link truncate" onClick={() => setProfile(recent)}>
                {recent.email} <span className="dim">{recent.url}</span>
              </button>
              <span className="push" />
              <Button
                small
                variant="quiet"
                icon={X}
                aria-label="Forget this connection"
                onClick={() => change(() => commands.forget(recent)).catch(toast.failure)}
              />
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
