// pdf.js is built for Node 22. This is all that it needs and that Node 18 or 20 lacks.
import { createRequire } from "node:module";

function supply(target: object, name: string, value: unknown): void {
  if (!(name in target))
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

export function installPolyfills(): void {
  supply(process, "getBuiltinModule", createRequire(import.meta.url));
  supply(Promise, "withResolvers", () => {
    const resolvers = {};
    const promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
    return { promise, ...resolvers };
  });
  supply(
    Array.prototype,
    "toSpliced",
    function (this: unknown[], ...values: Parameters<unknown[]["splice"]>) {
      const copy = [...this];
      copy.splice(...values);
      return copy;
    },
  );
  supply(
    ArrayBuffer.prototype,
    "transferToFixedLength",
    function (this: ArrayBuffer, length = this.byteLength) {
      const copy = new Uint8Array(length);
      copy.set(new Uint8Array(this).subarray(0, length));
      return copy.buffer;
    },
  );
}

/**
 * pdf.js's build for Node replaces `push` with a function that is many times slower, to mend a
 * corner of the language that nothing here meets. This puts the real one back.
 */
export async function importPdfJs<Module>(url: string): Promise<Module> {
  const { push } = Array.prototype;
  try {
    return await import(url);
  } finally {
    Array.prototype.push = push;
  }
}
