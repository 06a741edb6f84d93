import { type NavigateOptions, useNavigate } from "@tanstack/react-router";
import { AppWindow, ArrowRight, ChevronDown } from "lucide-react";
import { useState } from "react";
import { commands, type Ipc, type Role } from "~/api/tauri";
import { Button } from "~/components/button";
import { Menu, MenuChoice, MenuItem, MenuSeparator } from "~/components/menu";
import { toast } from "~/components/toast";
import { ROLE_OPTIONS, ROLES } from "./roles";
import { useSession } from "./session";

function useSwitchRole() {
  const { change } = useSession();
  return (role: Role) => change(() => commands.openSandbox(role)).catch(toast.failure);
}

export function RoleSwitcher({ role }: { role: Role }) {
  const switchRole = useSwitchRole();
  const other = role === "security" ? "support" : "security";
  return (
    <Menu
      trigger={
        <button type="button" className="button" aria-label="Switch role">
          <span className="dim">Role</span>
          {ROLES[role].label}
          <ChevronDown className="dim" />
        </button>
      }
    >
      <MenuChoice label="Act as" value={role} options={ROLE_OPTIONS} onChange={switchRole} />
      <MenuSeparator />
      <MenuItem icon={AppWindow} onClick={() => commands.openWindow(other).catch(toast.failure)}>
        Open a second window as {other}
      </MenuItem>
    </Menu>
  );
}

/** In the sandbox, a button that takes on the role that the next step needs. Elsewhere, nothing. */
export function SwitchTo({ as: role }: { as: Role }) {
  const { session } = useSession();
  const switchRole = useSwitchRole();
  if (session.kind !== "sandbox" || session.role === role) return null;
  return (
    <Button small icon={ROLES[role].icon} onClick={() => switchRole(role)}>
      Switch to {role}
    </Button>
  );
}

function destinationOf({ screen, tenant }: Ipc["Story"]): NavigateOptions {
  if (screen === "spend") return { to: "/spend", search: { tenant } };
  if (screen === "break_glass") return { to: "/break-glass", search: { request: tenant } };
  if (screen === "migration") return { to: "/migrations", search: { move: tenant } };
  return { to: "/tenants/$slug", params: { slug: tenant } };
}

/** Outlasts the frame, which is rebuilt whenever the role changes. */
let lastOpened: string | undefined;

export function TryThis({ stories }: { stories: Ipc["Story"][] }) {
  const navigate = useNavigate();
  const switchRole = useSwitchRole();
  const [opened, setOpened] = useState(lastOpened);
  if (stories.length === 0) return null;
  const open = async (story: Ipc["Story"]) => {
    lastOpened = story.title;
    setOpened(story.title);
    await switchRole(story.role);
    await navigate(destinationOf(story));
  };
  return (
    <section className="try-this" aria-label="Try this">
      <p className="label">Try this</p>
      {stories.map((story) => (
        <button key={story.title} type="button" aria-current={story.title === opened} onClick={() => open(story)}>
          <ArrowRight />
          {story.title}
          {story.title === opened && <span className="small dim">{story.detail}</span>}
        </button>
      ))}
    </section>
  );
}
