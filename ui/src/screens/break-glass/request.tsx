import { useNavigate } from "@tanstack/react-router";
import { KeyRound } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { type Api, answerOf, control } from "~/api/control";
import { useUnless } from "~/api/me";
import { optionsOf } from "~/components/badge";
import type { Button } from "~/components/button";
import { DialogButton, SheetForm } from "~/components/dialogs";
import { Choices, Field, TextField } from "~/components/fields";
import { TenantPicker } from "~/components/tenant-picker";
import { formatDuration } from "~/format/time";

const SCOPES: Record<Api["BreakGlassScope"], { label: string }> = { files: { label: "Files" } };
const DURATIONS = [1, 15, 30, 60, 120, 240].map((minutes) => ({
  value: `${minutes * 60}`,
  label: formatDuration(minutes * 60_000),
}));

export function RequestAccessButton({ tenant, ...button }: { tenant?: string } & ComponentProps<typeof Button>) {
  return (
    <DialogButton
      icon={KeyRound}
      unavailable={useUnless("break_glass", "ask for break-glass access")}
      dialog={(close) => <RequestAccess tenant={tenant} onClose={close} />}
      {...button}
    />
  );
}

export function RequestAccess({ tenant: initial, onClose }: { tenant?: string; onClose: () => void }) {
  const navigate = useNavigate();
  const [tenant, setTenant] = useState(initial);
  return (
    <SheetForm
      title="Request break-glass access"
      summary="Security must approve. Access is read-only, and every read is on record before it is shown."
      action="Request access"
      onClose={onClose}
      onSubmit={async ({ text, all }) => {
        const body = {
          tenant: tenant ?? "",
          scopes: all("scopes") as Api["BreakGlassScope"][],
          reason: text("reason"),
          ticket: text("ticket"),
          seconds: Number(text("seconds")),
        };
        const { id } = await answerOf(control.POST("/api/break-glass", { body }));
        return () => navigate({ to: "/break-glass/$id", params: { id } });
      }}
    >
      <Field label="Tenant">
        <TenantPicker required value={tenant} onChange={setTenant} />
      </Field>
      <TextField label="Ticket" name="ticket" placeholder="SUP-1042" />
      <TextField label="Reason" name="reason" multiline help="What you need to see, and why metadata is not enough." />
      <Choices label="Scopes" name="scopes" multiple options={optionsOf(SCOPES)} initial={["files"]} />
      <Choices label="Duration, from the first read" name="seconds" options={DURATIONS} initial={["1800"]} />
    </SheetForm>
  );
}
