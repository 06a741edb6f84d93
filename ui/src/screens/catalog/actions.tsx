import { Plus } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { type Api, answerOf, api, control } from "~/api/control";
import { useUnless } from "~/api/me";
import { Confirm, DialogButton, SheetForm, type Values } from "~/components/dialogs";
import type { Column } from "~/components/table";
import { toast } from "~/components/toast";
import { optionalText } from "./form";

export const useCatalog = () => api.useQuery("get", "/api/config");

/** Says what a change came to: done, or waiting for a second person. */
export async function announce(change: Promise<{ data?: { approval: Api["Approval"] | null } }>, done: string) {
  const { approval } = await answerOf(change);
  toast.success(approval ? "Sent to security. Nothing changes until they approve; see Approvals." : done);
}

/** An entry replaces all its fields, so an edit must start from the stored one. A new one never overwrites another. */
export function applyConfig(body: Api["Config"], values: Values, isNew: boolean, noun: string) {
  const query = { only_new: isNew, reason: optionalText(values, "reason") };
  return announce(control.POST("/api/config", { params: { query }, body }), `${noun} ${isNew ? "created" : "saved"}`);
}

type Trigger = { label: string; needs: Api["Permission"] };

type FormButtonProps = Trigger & Omit<ComponentProps<typeof SheetForm>, "onClose"> & { creates?: boolean };

/** Opens a form. One that `creates` is the primary action of its page; any other is small, to fit a row. */
export function FormButton({ label, needs, creates, ...form }: FormButtonProps) {
  return (
    <DialogButton
      {...(creates ? { variant: "primary", icon: Plus } : { small: true })}
      unavailable={useUnless(needs, "change this")}
      dialog={(close) => <SheetForm {...form} onClose={close} />}
    >
      {label}
    </DialogButton>
  );
}

/** The words of a form that creates a `noun`, or edits the one called `name`. */
export const editorWords = (noun: string, name: string | undefined) =>
  name === undefined
    ? { creates: true, label: `New ${noun}`, title: `New ${noun}`, action: `Create ${noun}` }
    : { label: "Edit", title: `Edit ${name}`, action: `Save ${noun}` };

export function ConfirmButton({ label, needs, ...confirm }: Trigger & Omit<ComponentProps<typeof Confirm>, "onClose">) {
  return (
    <DialogButton
      small
      unavailable={useUnless(needs, "change this")}
      dialog={(close) => <Confirm destructive {...confirm} onClose={close} />}
    >
      {label}
    </DialogButton>
  );
}

type DeleteProps = Pick<Trigger, "needs"> & {
  noun: string;
  name: string;
  consequence: string;
  onDelete: () => Parameters<typeof announce>[0];
};

export function DeleteButton({ needs, noun, name, consequence, onDelete }: DeleteProps) {
  return (
    <ConfirmButton
      label="Delete"
      needs={needs}
      title={`Delete the ${noun} “${name}”?`}
      consequence={`${consequence} This cannot be undone.`}
      action={`Delete ${noun}`}
      onSubmit={() => announce(onDelete(), `Deleted ${name}`)}
    />
  );
}

export function actionsColumn<Row>(width: number, buttons: (row: Row) => ReactNode): Column<Row> {
  return { header: "Actions", width, cell: (row) => <div className="row row-actions">{buttons(row)}</div> };
}

/** What a list is for, and its primary action. */
export function Lead({ action, children }: { action: ReactNode; children: ReactNode }) {
  return (
    <div className="row">
      <p className="dim">{children}</p>
      <span className="push" />
      {action}
    </div>
  );
}
