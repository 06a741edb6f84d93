import { Toast } from "@base-ui/react/toast";
import { CircleAlert, CircleCheck, Info, X } from "lucide-react";
import type { ReactNode } from "react";
import { problemOf } from "~/api/problem";
import "./toast.css";

const ICONS: Record<string, ReactNode> = {
  healthy: <CircleCheck className="toned" />,
  accent: <Info className="toned" />,
  failed: <CircleAlert className="toned" />,
};

const manager = Toast.createToastManager();

export const toast = {
  success: (title: string) => void manager.add({ title, type: "healthy", timeout: 5000 }),
  hint: (title: string) => void manager.add({ id: "hint", title, type: "accent", timeout: 15_000 }),
  failure: (error: unknown) => void manager.add({ title: problemOf(error).message, type: "failed", timeout: 15_000 }),
};

export function Toasts() {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport className="toasts">
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

function ToastList() {
  return Toast.useToastManager().toasts.map((item) => (
    <Toast.Root key={item.id} toast={item} className="toast floating row" data-tone={item.type}>
      {ICONS[item.type ?? "accent"]}
      <Toast.Title />
      <Toast.Close className="row push dim" aria-label="Dismiss">
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}
