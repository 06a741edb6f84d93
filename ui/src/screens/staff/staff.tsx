import { Plus } from "lucide-react";
import { type Api, answerOf, api, control } from "~/api/control";
import { useMe, useUnless } from "~/api/me";
import type { Role } from "~/api/tauri";
import { Badge } from "~/components/badge";
import { Confirm, DialogButton, SheetForm } from "~/components/dialogs";
import { Choices, TextField } from "~/components/fields";
import { Page } from "~/components/page";
import { Loaded } from "~/components/states";
import { type Column, Table, TwoLines } from "~/components/table";
import { toast } from "~/components/toast";
import { Age } from "~/components/values";
import { formatList } from "~/format/words";
import { ROLE_OPTIONS, ROLES } from "~/shell/roles";

type Account = Api["Account"];

const STATUSES = [
  { value: "enabled", label: "Enabled" },
  { value: "disabled", label: "Disabled" },
];
const PASSWORD_HELP = "At least 12 characters. Hand it over in person; they can change it once signed in.";

const COLUMNS: Column<Account>[] = [
  { header: "Person", cell: ({ name, email }) => <TwoLines below={email}>{name}</TwoLines> },
  {
    header: "Roles",
    cell: ({ roles }) => roles.map((role) => ROLES[role].label).join(", ") || <span className="dim">None</span>,
  },
  { header: "Last signed in", width: 150, optional: true, cell: (account) => <Age at={account.last_signed_in_at} /> },
  {
    header: "Status",
    width: 104,
    cell: ({ disabled }) => (disabled ? <Badge>Disabled</Badge> : <Badge tone="healthy">Enabled</Badge>),
  },
  { header: "Actions", width: 256, numeric: true, cell: (account) => <Actions account={account} /> },
];

async function announce(change: Promise<{ data?: Api["Changed"] }>, done: string) {
  toast.success((await answerOf(change)).approval ? "Sent to security. It takes effect once approved." : done);
}

export function StaffScreen() {
  const staff = api.useQuery("get", "/api/staff");
  return (
    <Page
      title="Staff"
      summary="Who can sign in, and as what. Granting security or admin needs security’s approval."
      actions={
        <DialogButton
          variant="primary"
          icon={Plus}
          unavailable={useUnless("manage_staff", "manage staff")}
          dialog={(close) => <AddPerson onClose={close} />}
        >
          Add a person
        </DialogButton>
      }
    >
      <Loaded query={staff}>
        {(accounts) => <Table label="Staff" columns={COLUMNS} rows={accounts} rowKey={({ id }) => id} empty={null} />}
      </Loaded>
    </Page>
  );
}

function AddPerson({ onClose }: { onClose: () => void }) {
  return (
    <SheetForm
      title="Add a person"
      action="Add person"
      onClose={onClose}
      onSubmit={({ text, all }) => {
        const body = {
          name: text("name"),
          email: text("email"),
          password: text("password"),
          roles: all("roles") as Role[],
        };
        return announce(control.POST("/api/staff", { body }), `${body.name} added`);
      }}
    >
      <TextField label="Name" name="name" />
      <TextField label="Email" name="email" />
      <TextField label="First password" name="password" type="password" help={PASSWORD_HELP} />
      <Choices label="Roles" name="roles" multiple options={ROLE_OPTIONS} initial={["support"]} />
    </SheetForm>
  );
}

function Actions({ account: { id, name, roles, disabled } }: { account: Account }) {
  const isMe = useMe().id === id;
  const unavailable = useUnless("manage_staff", "manage staff") || (isMe && "Another admin must do this for you.");
  const params = { path: { id } };
  return (
    <span className="row">
      <DialogButton
        small
        unavailable={unavailable}
        dialog={(close) => (
          <Confirm
            title={`Reset the password of ${name}?`}
            consequence="They are signed out everywhere, and the old password stops working."
            action="Reset password"
            destructive
            onClose={close}
            onSubmit={({ text }) => {
              const body = { password: text("password"), reason: text("reason") };
              return announce(control.POST("/api/staff/{id}/password", { params, body }), "Password reset");
            }}
          >
            <TextField label="New password" name="password" type="password" help={PASSWORD_HELP} />
            <TextField label="Reason" name="reason" />
          </Confirm>
        )}
      >
        Reset password
      </DialogButton>
      <DialogButton
        small
        unavailable={unavailable}
        dialog={(close) => (
          <SheetForm
            title={`Access for ${name}`}
            summary={`Now ${disabled ? "disabled" : "enabled"}, with ${formatList(roles) || "no role"}.`}
            action="Change access"
            onClose={close}
            onSubmit={({ text, all }) => {
              const body = {
                roles: all("roles") as Role[],
                disabled: text("status") === "disabled",
                reason: text("reason"),
              };
              return announce(control.PUT("/api/staff/{id}/access", { params, body }), "Access changed");
            }}
          >
            <Choices label="Roles" name="roles" multiple options={ROLE_OPTIONS} initial={roles} />
            <Choices label="Status" name="status" options={STATUSES} initial={[disabled ? "disabled" : "enabled"]} />
            <TextField label="Reason" name="reason" />
          </SheetForm>
        )}
      >
        Edit access
      </DialogButton>
    </span>
  );
}
