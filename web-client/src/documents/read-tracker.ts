// Finds the place in a document that a library failed on, by watching what the library reads.

const IDENTIFIER = /^[a-z_]\w*$/i;

export class ReadTracker {
  /** The last read from the document, as in "layers[2].ks is missing". */
  lastRead = "";
  readonly #proxies = new WeakMap<object, object>();

  /** A stand-in for `value`, at `path` in the document. */
  watch<Value extends object>(value: Value, path = ""): Value {
    const known = this.#proxies.get(value);
    if (known) return known as Value;
    const proxy = new Proxy(value, { get: (target, key) => this.#read(target, key, path) });
    this.#proxies.set(value, proxy).set(proxy, proxy);
    return proxy;
  }

  #read(target: object, key: string | symbol, parent: string): unknown {
    const value: unknown = Reflect.get(target, key);
    if (typeof key === "symbol" || typeof value === "function" || key === "length") return value;
    const path = IDENTIFIER.test(key) ? `${parent}${parent && "."}${key}` : `${parent}[${key}]`;
    const isObject = typeof value === "object" && value !== null;
    const shown = isObject ? "not as expected" : (JSON.stringify(value) ?? "missing");
    this.lastRead = `${path} is ${shown.slice(0, 40)}`;
    return isObject ? this.watch(value, path) : value;
  }
}
