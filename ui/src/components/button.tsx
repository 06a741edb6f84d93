import { Button as BaseButton } from "@base-ui/react/button";
import { Tooltip } from "@base-ui/react/tooltip";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";
import "./button.css";

type Props = ComponentProps<"button"> & {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  small?: boolean;
  icon?: LucideIcon;
  busy?: boolean;
  /** Why the action cannot be taken. The button stays visible, disabled, with this as its tooltip. */
  unavailable?: string | false;
};

export function Button({ variant = "secondary", small, icon: Icon, busy, unavailable, children, ...rest }: Props) {
  return (
    <Hint text={unavailable || rest["aria-label"]}>
      <BaseButton
        type="button"
        {...rest}
        className="button"
        data-variant={variant}
        data-small={small}
        data-square={children ? undefined : true}
        disabled={rest.disabled || busy || Boolean(unavailable)}
        focusableWhenDisabled
      >
        {busy ? <span className="spinner" /> : Icon && <Icon />}
        {children}
      </BaseButton>
    </Hint>
  );
}

function Hint({ text, children }: { text?: string; children: ReactElement<Record<string, unknown>> }) {
  return (
    <Tooltip.Root disabled={!text}>
      <Tooltip.Trigger render={children} delay={300} />
      <Tooltip.Portal>
        <Tooltip.Positioner sideOffset={6}>
          <Tooltip.Popup className="hint floating small">{text}</Tooltip.Popup>
        </Tooltip.Positioner>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}
