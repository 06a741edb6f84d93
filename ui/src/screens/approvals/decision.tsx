import { type Api, control } from "~/api/control";
import { useMe, useUnless } from "~/api/me";
import { Confirm, DialogButton } from "~/components/dialogs";
import { TextField } from "~/components/fields";
import { Fact, Facts } from "~/components/page";
import { toast } from "~/components/toast";

/** Approve and Deny for security; Withdraw for whoever asked. */
export function Decision({ approval, small }: { approval: Api["Approval"]; small?: boolean }) {
  const { id, requester, summary, details, reason } = approval;
  const me = useMe();
  const unavailable = useUnless("approve", "decide on requests");
  const button = (verb: "approve" | "deny" | "withdraw", label: string, done: string) => (
    <DialogButton
      small={small}
      variant={verb === "approve" ? "primary" : "secondary"}
      unavailable={verb !== "withdraw" && unavailable}
      dialog={(close) => (
        <Confirm
          title={`${label} this request?`}
          consequence={`${requester.name} asks to ${summary}. Your answer is final and is audited.`}
          action={`${label} request`}
          destructive={verb !== "approve"}
          onClose={close}
          onSubmit={async ({ text }) => {
            const params = { path: { id } };
            await (verb === "withdraw"
              ? control.POST("/api/approvals/{id}/withdraw", { params })
              : control.POST(`/api/approvals/{id}/${verb}`, { params, body: { reason: text("reason") || null } }));
            toast.success(done);
          }}
        >
          <Facts>
            {reason && <Fact label="Reason">{reason}</Fact>}
            {details.length > 0 && (
              <Fact label="Details">
                <span style={{ whiteSpace: "pre-line" }}>{details.join("\n")}</span>
              </Fact>
            )}
          </Facts>
          {verb !== "withdraw" && (
            <TextField
              label={verb === "deny" ? "Why not" : "Note (optional)"}
              name="reason"
              required={verb === "deny"}
            />
          )}
        </Confirm>
      )}
    >
      {label}
    </DialogButton>
  );
  if (approval.state !== "pending") return null;
  if (requester.id === me.id) return button("withdraw", "Withdraw", "Request withdrawn");
  return (
    <>
      {button("deny", "Deny", "Request denied")}
      {button("approve", "Approve", "Request approved")}
    </>
  );
}
