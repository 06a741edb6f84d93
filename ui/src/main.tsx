import "./styles/base.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { createRoot } from "react-dom/client";
import { Toasts } from "./components/toast";
import { App } from "./shell/app";
import { followTheme } from "./shell/theme";

followTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <CSPProvider disableStyleElements>
    <App />
    <Toasts />
  </CSPProvider>,
);
