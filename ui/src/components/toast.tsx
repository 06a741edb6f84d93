import { Toast } from "@base-ui/react/toast";
import { CircleAlert, CircleCheck, X } from "lucide-react";
import { problemOf } from "~/api/problem";
import "./toast.css";

const manager = Toast.createToastManager();

export const toast = {
  success: (title: string) => void manager.add({ title, type: "healthy", timeout: 5000 }),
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
      {item.type === "failed" ? <CircleAlert className="toned" /> : <CircleCheck className="toned" />}
      <Toast.Title />
      <Toast.Close className="row push dim" aria-label="Dismiss">
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}
