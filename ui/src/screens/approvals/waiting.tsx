import { Hourglass } from "lucide-react";
import { api } from "~/api/control";
import { useMay, useMe } from "~/api/me";
import { Notice } from "~/components/states";
import { SwitchTo } from "~/shell/sandbox";
import { Decision } from "./decision";

/** Shown on the page of whatever is waiting for an approval, with the buttons that settle it. */
export function AwaitingApproval({ id, isMine }: { id: string; isMine: boolean }) {
  const enabled = useMay("approve") || isMine;
  const approval = api.useQuery("get", "/api/approvals/{id}", { params: { path: { id } } }, { enabled }).data;
  const me = useMe();
  return (
    <Notice
      tone="attention"
      icon={Hourglass}
      action={
        <>
          {approval && <Decision approval={approval} small />}
          <SwitchTo as="security" />
        </>
      }
    >
      <strong>Waiting for security.</strong>{" "}
      {approval?.requester.id === me.id ? "Nobody approves their own request." : "A second person must approve this."}
    </Notice>
  );
}
