// Numbers as bytes, for tests that write binary files. Arguments may be nested arrays.

function packer(size, write) {
  return (...values) => {
    const flat = values.flat(Infinity);
    const bytes = Buffer.alloc(size * flat.length);
    flat.forEach((value, at) => {
      write(bytes, value, size * at);
    });
    return bytes;
  };
}

export const concat = (...parts) => Buffer.concat(parts.flat(Infinity));
export const padded = (bytes) => concat(bytes, Buffer.alloc(-bytes.length & 3));

export const words = packer(4, (bytes, value, at) => bytes.writeInt32LE(value | 0, at));
export const floats = packer(4, (bytes, value, at) => bytes.writeFloatLE(value, at));

/** Makes a function that packs big-endian integers of `size` bytes, signed or not. */
export const bigEndian = (size) =>
  packer(size, (bytes, value, at) =>
    bytes.writeUIntBE((Math.round(value) + 256 ** size) % 256 ** size, at, size),
  );
