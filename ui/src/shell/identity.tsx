import { KeyRound, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { useState } from "react";
import { control } from "~/api/control";
import { useMe } from "~/api/me";
import { commands } from "~/api/tauri";
import { Badge } from "~/components/badge";
import { SheetForm } from "~/components/dialogs";
import { TextField } from "~/components/fields";
import { Menu, MenuChoice, MenuItem, MenuSeparator } from "~/components/menu";
import { toast } from "~/components/toast";
import { formatList, sentenceCase } from "~/format/words";
import { useSession } from "./session";
import { chooseTheme, chosenTheme, THEMES } from "./theme";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

export function Identity() {
  const me = useMe();
  const { session, change } = useSession();
  const [theme, setTheme] = useState(chosenTheme);
  const [changingPassword, setChangingPassword] = useState(false);
  const server = session.kind === "server" ? session : undefined;
  return (
    <>
      {server?.in_keyring === false && (
        <span className="row" title="No system keyring is available, so closing the console forgets your sign-in.">
          <Badge tone="attention">Token in memory only</Badge>
        </span>
      )}
      <Menu
        trigger={
          <button type="button" className="button identity" aria-label="Account">
            <span className="avatar">{[...me.name][0]}</span>
            <span className="truncate">{me.name}</span>
          </button>
        }
      >
        <div className="small dim" style={{ padding: 8 }}>
          <p className="bright">{me.email}</p>
          <p>
            {sentenceCase(formatList(me.roles))} {server ? `at ${server.profile.url}` : "in the sandbox"}
          </p>
        </div>
        <MenuSeparator />
        <MenuChoice
          label="Theme"
          value={theme}
          options={THEMES.map((value) => ({ value, label: sentenceCase(value), icon: THEME_ICONS[value] }))}
          onChange={(chosen) => {
            chooseTheme(chosen);
            setTheme(chosen);
          }}
        />
        <MenuSeparator />
        {server && (
          <MenuItem icon={KeyRound} onClick={() => setChangingPassword(true)}>
            Change password
          </MenuItem>
        )}
        <MenuItem icon={LogOut} onClick={() => change(commands.signOut).catch(toast.failure)}>
          Sign out
        </MenuItem>
      </Menu>
      {changingPassword && (
        <SheetForm
          title="Change your password"
          action="Change password"
          onClose={() => setChangingPassword(false)}
          onSubmit={async ({ text }) => {
            await control.POST("/api/me/password", { body: { current: text("current"), new: text("new") } });
            toast.success("Password changed");
          }}
        >
          <TextField label="Current password" name="current" type="password" />
          <TextField label="New password" name="new" type="password" help="At least 12 characters." />
        </SheetForm>
      )}
    </>
  );
}
