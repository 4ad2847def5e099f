import { type SessionStatus, SessionStatus_State } from "../../generated/paintwire_pb.js";

export type SceneState =
  /** The server has not said yet. */
  | "unknown"
  /** There is no scene of this name, and no producer. */
  | "missing"
  /** A producer is there, but has not committed yet. */
  | "awaited"
  | "live"
  | "finished"
  /** Its producer went without finishing it, so it may be out of date. */
  | "abandoned"
  | "removed";

/** What the server last said of the scene and its producer. */
export interface SceneStatus {
  state: SceneState;
  /** When the scene last changed, by this device's clock. */
  updatedAt?: Date;
}

const STATES: Record<number, SceneState | undefined> = {
  [SessionStatus_State.MISSING]: "missing",
  [SessionStatus_State.AWAITED]: "awaited",
  [SessionStatus_State.LIVE]: "live",
  [SessionStatus_State.FINISHED]: "finished",
  [SessionStatus_State.ABANDONED]: "abandoned",
  [SessionStatus_State.REMOVED]: "removed",
};

export function toSceneStatus({ state, ageSeconds }: SessionStatus): SceneStatus {
  const name = STATES[state] ?? "unknown";
  const hasScene = ["live", "finished", "abandoned"].includes(name);
  return {
    state: name,
    updatedAt: hasScene ? new Date(Date.now() - 1000 * ageSeconds) : undefined,
  };
}
