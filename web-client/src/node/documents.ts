// `paintwire/documents`: PDF, SVG and Lottie files as canvases. For Node.
import "./index.js";

export type { DocumentOptions } from "../documents/assets.js";
export {
  type LottieData,
  type LottieOptions,
  loadLottie,
  recordLottie,
} from "../documents/lottie.js";
export { readLottieArchive } from "../documents/lottie-archive.js";
export { drawPdf, type PdfOptions } from "../documents/pdf/draw.js";
export { pdfOptions } from "../documents/pdf/options.js";
export { drawSvg, type SvgOptions } from "../documents/svg.js";
