/** A seeded source of numbers from 0 up to `limit`: Marsaglia's 32-bit xorshift. */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return (limit = 1) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (limit * (state >>> 0)) / 2 ** 32;
  };
}
