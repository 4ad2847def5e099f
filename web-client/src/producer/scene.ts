// A committed scene, and the commit that turns the one before it into it.

import type { MessageInitShape } from "@bufbuild/protobuf";
import type { CommitSchema, LayerSchema } from "../generated/paintwire_pb.js";
import type { PaintRecord } from "../paint/resources.js";
import type { Fields } from "../protocol/connection.js";
import { type Contents, describeContents } from "./contents.js";
import type { Sender } from "./sender.js";

export interface SceneLayer {
  fields: Fields<MessageInitShape<typeof LayerSchema>> & { id: number };
  /** Only ever appended to, so its first `count` records stay as they were committed. */
  records: readonly PaintRecord[];
  count: number;
}

export interface Scene {
  fields: Fields<MessageInitShape<typeof CommitSchema>>;
  layers: SceneLayer[];
  contents?: Contents;
}

function keptRecords(layer: SceneLayer, before?: SceneLayer): number {
  if (!before) return 0;
  if (layer.records === before.records) return before.count;
  const max = Math.min(layer.count, before.count);
  let kept = 0;
  while (kept < max && layer.records[kept] === before.records[kept]) kept++;
  return kept;
}

export function sendScene(sender: Sender, scene: Scene, before?: Scene): void {
  const earlier = new Map(before?.layers.map((layer) => [layer.fields.id, layer]));
  const keptCounts = new Map<number, number>();
  const layers = scene.layers.map((layer) => {
    const kept = keptRecords(layer, earlier.get(layer.fields.id));
    keptCounts.set(layer.fields.id, kept);
    const records = layer.records.slice(kept, layer.count).map((record) => sender.idOf(record));
    return { ...layer.fields, keptRecords: kept, records };
  });
  const contents = scene.contents && describeContents(scene.contents, before?.contents);
  sender.channel.add({ case: "commit", value: { ...scene.fields, layers, contents } });
  sender.awaitDecodes();
  for (const { fields, records, count } of earlier.values()) {
    sender.leftScene(records.slice(keptCounts.get(fields.id) ?? 0, count));
  }
}
