/** Any failure: the control plane's refusal, with its status, or a Rust command's, without. */
export type Problem = { code?: string; message: string; status?: number; requestId?: string };

export function problemOf(error: unknown): Problem {
  const known = typeof error === "object" && error !== null && "message" in error;
  const { code, message, status, requestId } = known ? (error as Problem) : ({ message: `${error}` } as Problem);
  return { code, status, requestId, message: message.replace(/^[a-z]+ /, capitalise).replace(/\w$/, "$&.") };
}

const capitalise = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

/** A failure that says nothing about the request, and may pass by itself. */
export function isOutage(error: unknown): boolean {
  const { code, status = 0 } = problemOf(error);
  return code === "unreachable" || status >= 500;
}
