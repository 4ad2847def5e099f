/** The protocol's stable error codes. */
export enum ErrorCode {
  Malformed = 1,
  Unsupported = 2,
  Limit = 3,
  Budget = 4,
  UnknownId = 5,
  Protocol = 6,
  Replaced = 7,
  Timeout = 8,
  NotFound = 9,
  System = 10,
  Unauthenticated = 11,
  Forbidden = 12,
  Draining = 13,
}

/** A refusal by the server, or something wrong with what it sent. */
export class PaintwireError extends Error {
  override readonly name = "PaintwireError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. */
  get transient(): boolean {
    const { Budget, Timeout, System, Draining } = ErrorCode;
    return [Budget, Timeout, System, Draining].includes(this.code);
  }
}
