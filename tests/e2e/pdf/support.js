// PDFs whose pages a test spells out.
import { pdfFile, stream } from "../canvas/support/inputs.js";

export { stream };

const FIRST_OBJECT = 3;

/**
 * Each page is `{ contents, entries }`, and is 200 points square, with Helvetica as /F. `objects`
 * are numbered from 3, and `@N` anywhere is a reference to page N.
 */
export function pdfOf(pages, { catalog = "", fonts = "", resources = "", objects = [] } = {}) {
  const first = FIRST_OBJECT + objects.length;
  const resolve = (text) => text.replace(/@(\d+)/g, (_, page) => `${first + 2 * (page - 1)} 0 R`);
  const helvetica = "/F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>";
  const file = pdfFile([
    resolve(`<< /Type /Catalog /Pages 2 0 R ${catalog} >>`),
    resolve(`<< /Type /Pages /Kids [${pages.map((_, at) => `@${at + 1}`).join(" ")}]
      /Count ${pages.length} /MediaBox [0 0 200 200]
      /Resources << /Font << ${helvetica} ${fonts} >> ${resources} >> >>`),
    ...objects.map((object) => (object.includes("endstream") ? object : resolve(object))),
    ...pages.flatMap(({ contents = "", filter = "", entries = "" }, at) => [
      resolve(`<< /Type /Page /Parent 2 0 R /Contents ${first + 2 * at + 1} 0 R ${entries} >>`),
      stream(contents, filter && `/Filter ${filter}`),
    ]),
  ]);
  return Buffer.from(file, "latin1");
}
