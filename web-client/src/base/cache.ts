/** An approximate LRU cache in two generations: when the young fills, the old is dropped. */
export class Cache<Key, Value> {
  #young = new Map<Key, Value>();
  #old = new Map<Key, Value>();
  #weight = 0;

  constructor(
    private readonly capacity: number,
    private readonly weigh: (value: Value, key: Key) => number = () => 1,
  ) {}

  get(key: Key): Value | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    return old === undefined ? old : this.set(key, old);
  }

  set(key: Key, value: Value): Value {
    if (this.#weight >= this.capacity) {
      this.#old = this.#young;
      this.#young = new Map();
      this.#weight = 0;
    }
    this.#young.set(key, value);
    this.#weight += this.weigh(value, key);
    return value;
  }

  clear(): void {
    this.#young.clear();
    this.#old.clear();
    this.#weight = 0;
  }
}
