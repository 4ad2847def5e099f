declare module "bidi-js" {
  interface Levels {
    levels: Uint8Array;
  }

  export default function bidiFactory(): {
    getEmbeddingLevels(text: string, direction: "ltr" | "rtl"): Levels;
    /** For each place from the left, the index of the character that stands there. */
    getReorderedIndices(text: string, levels: Levels): number[];
  };
}
