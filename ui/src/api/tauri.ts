import { invoke } from "@tauri-apps/api/core";
import type { components } from "./generated/ipc";

export type Ipc = components["schemas"];
export type Role = Ipc["Story"]["role"];

/** The only module that touches Tauri. src-tauri/src/commands.rs is the other side. */
export const commands = {
  status: () => invoke<Ipc["Status"]>("status"),
  signIn: (profile: Ipc["Profile"], password: string) => invoke<null>("sign_in", { profile, password }),
  signOut: () => invoke<null>("sign_out"),
  forget: (profile: Ipc["Profile"]) => invoke<null>("forget", { profile }),
  openSandbox: (role: Role) => invoke<null>("open_sandbox", { role }),
  openWindow: (role: Role) => invoke<null>("open_window", { role }),
  request: (request: Ipc["Request"]) => invoke<Ipc["Response"]>("request", { request }),
  drawChart: (chart: Ipc["Chart"]) => invoke<Ipc["Drawing"]>("draw_chart", { chart }),
};
