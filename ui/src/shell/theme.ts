export const THEMES = ["system", "light", "dark"] as const;
type Theme = (typeof THEMES)[number];

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const chosenTheme = (): Theme => THEMES.find((theme) => theme === localStorage.getItem("theme")) ?? "system";

function apply() {
  const theme = chosenTheme();
  document.documentElement.dataset.theme = theme === "system" ? (systemIsDark.matches ? "dark" : "light") : theme;
}

export function chooseTheme(theme: Theme) {
  localStorage.setItem("theme", theme);
  apply();
}

export function followTheme() {
  systemIsDark.addEventListener("change", apply);
  apply();
}
