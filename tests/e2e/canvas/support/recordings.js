// What a session sends, seen by recording it.
import { fromBinary } from "@bufbuild/protobuf";
import { connect } from "paintwire";
import {
  ClientEnvelopeSchema,
  CommandListSchema,
} from "../../../../web-client/src/generated/paintwire_pb.js";

const [FILE_HEADER_BYTES, CHUNK_HEADER_BYTES] = [16, 16];

/** `take` gives the actions of the commands that were sent since it was last called. */
export async function recordingSession() {
  const written = [];
  const session = await connect({ record: { write: (bytes) => written.push(Buffer.from(bytes)) } });
  let at = FILE_HEADER_BYTES;
  const take = () => {
    const file = Buffer.concat(written);
    const parts = [];
    while (at < file.length) {
      const start = at + CHUNK_HEADER_BYTES;
      at = start + file.readUInt32LE(at + 4);
      parts.push(fromBinary(ClientEnvelopeSchema, file.subarray(start, at)).body.value.data);
    }
    // Lists that follow one another read as one.
    return fromBinary(CommandListSchema, Buffer.concat(parts)).commands.map(({ action }) => action);
  };
  return { session, take };
}

export function opBytes(actions) {
  return Buffer.concat(
    actions.filter((action) => action.case === "record").map(({ value }) => value.ops),
  );
}
