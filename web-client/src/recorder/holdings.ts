import { PaintRecord, type Resource } from "../paint/resources.js";

/** Counts the resources that some records keep alive, each once. */
export class Holdings {
  /** What they cost the server. */
  bytes = 0;
  /** The work of the records, if each were drawn only once. */
  distinctWork = 0;
  readonly #counts = new Map<Resource, number>();

  add(record: PaintRecord): void {
    this.#count(record, 1);
  }

  remove(record: PaintRecord): void {
    this.#count(record, -1);
  }

  clear(): void {
    this.#counts.clear();
    this.bytes = this.distinctWork = 0;
  }

  #count(root: Resource, change: 1 | -1): void {
    const waiting: (readonly Resource[])[] = [[root]];
    for (let group = waiting.pop(); group; group = waiting.pop()) {
      for (const resource of group) {
        const before = this.#counts.get(resource) ?? 0;
        if (before + change === 0) this.#counts.delete(resource);
        else this.#counts.set(resource, before + change);
        if (before > 0 && before + change > 0) continue;
        this.bytes += change * resource.cost;
        if (resource instanceof PaintRecord)
          this.distinctWork += change * (resource.complexity.ownWork + resource.uses.length);
        if (resource.uses.length > 0) waiting.push(resource.uses);
      }
    }
  }
}
