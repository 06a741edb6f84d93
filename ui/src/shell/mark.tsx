import icon from "../../../icons/icon.svg";

export function Mark({ size }: { size: number }) {
  return <img src={icon} width={size} height={size} alt="" />;
}
