import { createContext, use } from "react";
import type { Api } from "./control";

export const MeContext = createContext<Api["Me"] | null>(null);

export function useMe(): Api["Me"] {
  const me = use(MeContext);
  if (!me) throw new Error("Nobody is signed in");
  return me;
}

export const useMay = (permission: Api["Permission"]) => useMe().permissions.includes(permission);

/** For a Button's `unavailable`: why this person may not do `what`, or false if they may. */
export const useUnless = (permission: Api["Permission"], what: string) =>
  !useMay(permission) && `Your role may not ${what}.`;
