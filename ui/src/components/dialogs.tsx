import { AlertDialog } from "@base-ui/react/alert-dialog";
import { Dialog } from "@base-ui/react/dialog";
import { Form as BaseForm } from "@base-ui/react/form";
import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, useRef, useState } from "react";
import { Button } from "./button";
import { ErrorNotice } from "./states";
import "./dialogs.css";

/** What a form's controls hold, by name. */
export type Values = { text: (name: string) => string; all: (name: string) => string[] };

type FormProps = Omit<ComponentProps<typeof BaseForm>, "onSubmit"> & { onSubmit: (values: Values) => void };

export function Form({ onSubmit, ...props }: FormProps) {
  return (
    <BaseForm
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        onSubmit({ text: (name) => String(data.get(name) ?? ""), all: (name) => data.getAll(name).map(String) });
      }}
    />
  );
}

type SheetProps = { title: string; summary?: ReactNode; onClose: () => void; children: ReactNode };

/** A panel from the right. It is open for as long as it is rendered. */
export function Sheet({ title, summary, onClose, children }: SheetProps) {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Backdrop className="scrim" />
        <Dialog.Popup className="sheet floating">
          <header>
            <Dialog.Title className="dialog-title">{title}</Dialog.Title>
            {summary && <Dialog.Description className="dim">{summary}</Dialog.Description>}
          </header>
          {children}
          <Dialog.Close className="button" data-variant="quiet" data-square aria-label="Close">
            <X />
          </Dialog.Close>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function SheetBody({ children }: { children: ReactNode }) {
  return <div className="sheet-body stack">{children}</div>;
}

type Submission = {
  /** The verb and its object, such as "Revoke key". */
  action: string;
  /** On failure the dialog shows why, with the input intact. On success it closes, then runs the function returned, if any. */
  onSubmit: (values: Values) => Promise<unknown>;
};

function useSubmit(onSubmit: Submission["onSubmit"], onClose: () => void) {
  return useMutation({
    mutationFn: onSubmit,
    onSuccess: (afterwards) => {
      onClose();
      if (typeof afterwards === "function") afterwards();
    },
  });
}

export function SheetForm({ action, onSubmit, onClose, children, ...sheet }: SheetProps & Submission) {
  const submit = useSubmit(onSubmit, onClose);
  const [edited, setEdited] = useState(false);
  const [leaving, setLeaving] = useState(false);
  return (
    <Sheet {...sheet} onClose={() => (edited ? setLeaving(true) : onClose())}>
      <Form onSubmit={submit.mutate} onInput={() => setEdited(true)}>
        <SheetBody>{children}</SheetBody>
        <ErrorNotice error={submit.error} />
        <footer className="dialog-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={submit.isPending}>
            {action}
          </Button>
        </footer>
      </Form>
      {leaving && (
        <Confirm
          title="Discard what you entered?"
          consequence="It has not been saved."
          action="Discard input"
          destructive
          onSubmit={async () => onClose()}
          onClose={() => setLeaving(false)}
        />
      )}
    </Sheet>
  );
}

type ConfirmProps = Submission & {
  title: string;
  /** Names the target, what will happen and whether it can be undone. */
  consequence: ReactNode;
  destructive?: boolean;
  onClose: () => void;
  /** Fields, such as a reason. */
  children?: ReactNode;
};

export function Confirm({ title, consequence, action, destructive, onSubmit, onClose, children }: ConfirmProps) {
  const submit = useSubmit(onSubmit, onClose);
  const cancel = useRef<HTMLButtonElement>(null);
  return (
    <AlertDialog.Root open onOpenChange={onClose}>
      <AlertDialog.Portal>
        <AlertDialog.Backdrop className="scrim" forceRender />
        <AlertDialog.Popup className="modal floating" initialFocus={cancel}>
          <Form onSubmit={submit.mutate}>
            <div className="stack">
              <AlertDialog.Title className="dialog-title">{title}</AlertDialog.Title>
              <AlertDialog.Description>{consequence}</AlertDialog.Description>
              {children}
              <ErrorNotice error={submit.error} />
            </div>
            <footer className="dialog-actions">
              <Button ref={cancel} onClick={onClose}>
                Cancel
              </Button>
              <Button type="submit" variant={destructive ? "danger" : "primary"} busy={submit.isPending}>
                {action}
              </Button>
            </footer>
          </Form>
        </AlertDialog.Popup>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}

type DialogButtonProps = ComponentProps<typeof Button> & { dialog: (close: () => void) => ReactNode };

/** A button that opens a Sheet, SheetForm or Confirm. */
export function DialogButton({ dialog, ...button }: DialogButtonProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}
