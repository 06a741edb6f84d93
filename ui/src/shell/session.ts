import { createContext, use } from "react";
import type { Ipc } from "~/api/tauri";

/** Runs a command that changes who is signed in, then shows the console as that person. */
export type ChangeSession = (command: () => Promise<unknown>) => Promise<void>;

export const SessionContext = createContext<{ session: Ipc["Session"]; change: ChangeSession } | null>(null);

export function useSession() {
  const context = use(SessionContext);
  if (!context) throw new Error("There is no session");
  return context;
}
