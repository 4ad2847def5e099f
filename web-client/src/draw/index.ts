// `paintwire/documents`: PDF, SVG and Lottie files as canvases. For Node.
import "../node/index.js";

export type { DocumentOptions } from "./assets.js";
export { type LottieData, type LottieOptions, loadLottie, recordLottie } from "./lottie.js";
export { drawPdf, type PdfOptions, pdfOptions } from "./pdf.js";
export { drawSvg } from "./svg.js";
