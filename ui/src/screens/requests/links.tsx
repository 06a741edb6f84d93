import { Link, useNavigate } from "@tanstack/react-router";
import { Activity, ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { useUnless } from "~/api/me";
import { Button } from "~/components/button";
import type { RequestFilters } from "./requests";

type Props = { filters: RequestFilters; small?: boolean; children?: ReactNode };

export function RequestsButton({ filters, small, children = "Requests" }: Props) {
  const navigate = useNavigate();
  return (
    <Button
      icon={Activity}
      small={small}
      unavailable={useUnless("view_requests", "see requests")}
      onClick={() => navigate({ to: "/requests", search: filters })}
    >
      {children}
    </Button>
  );
}

export function QueueLink({ tenant, children }: { tenant: string; children: ReactNode }) {
  return (
    <Link className="link row" to="/queues" search={{ tenant }} title="Open its queues">
      {children}
      <ArrowRight className="dim" />
    </Link>
  );
}
