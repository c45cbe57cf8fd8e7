import { strToU8, zipSync } from 'fflate';

const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';

/** A cell's `s` is an index into these. */
export const STYLE = { zeros: 1, date: 2, whole: 3 };
const STYLES = `<styleSheet ${MAIN}><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
<fonts><font/></fonts><fills><fill><patternFill/></fill></fills><borders><border/></borders>
<cellXfs>${[0, 164, 14, 1].map((id) => `<xf numFmtId="${id}" applyNumberFormat="1"/>`).join('')}</cellXfs></styleSheet>`;

const relationships = (targets) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${targets
    .map(([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${OFFICE}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

/** A cell is text, a number, null, or {r, t, s, f, v} as the format has them. */
function cellXml(cell, address, strings) {
  if (cell === null) return '';
  const plain = typeof cell === 'string' ? { t: 's', v: strings.push(cell) - 1 } : { v: cell };
  const { r = address, t = 'n', s = 0, f, v } = typeof cell === 'object' ? cell : plain;
  return `<c r="${r}" t="${t}" s="${s}">${f ? `<f>${f}</f>` : ''}${v === undefined ? '' : `<v>${v}</v>`}</c>`;
}

function sheetXml({ rows, merges = [], hiddenRows = [] }, strings) {
  const rowXml = (cells, at) =>
    `<row r="${at + 1}"${hiddenRows.includes(at + 1) ? ' hidden="1"' : ''}>${cells
      .map((cell, column) => cellXml(cell, `${String.fromCharCode(65 + column)}${at + 1}`, strings))
      .join('')}</row>`;
  const merged = merges.map((ref) => `<mergeCell ref="${ref}"/>`).join('');
  return `<worksheet ${MAIN}><sheetData>${rows.map(rowXml).join('')}</sheetData><mergeCells>${merged}</mergeCells></worksheet>`;
}

/** An .xlsx file. Each sheet is its rows, or {rows, merges, hiddenRows, state}. `parts` are added to the archive. */
export function workbook(byName, parts = {}) {
  const sheets = Object.entries(byName).map(([name, sheet]) => ({ name, ...(sheet.rows ? sheet : { rows: sheet }) }));
  const strings = [];
  const listed = sheets.map(
    ({ name, state = 'visible' }, at) =>
      `<sheet name="${name}" sheetId="${at + 1}" state="${state}" r:id="rId${at + 1}"/>`,
  );
  const files = {
    '_rels/.rels': relationships([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${OFFICE}"><sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships([
      ...sheets.map((_, at) => ['worksheet', `worksheets/${at}.xml`]),
      ['sharedStrings', 'sharedStrings.xml'],
      ['styles', 'styles.xml'],
    ]),
    ...Object.fromEntries(sheets.map((sheet, at) => [`xl/worksheets/${at}.xml`, sheetXml(sheet, strings)])),
    'xl/sharedStrings.xml': `<sst ${MAIN}>${strings.map((text) => `<si><t>${text}</t></si>`).join('')}</sst>`,
    'xl/styles.xml': STYLES,
    ...parts,
  };
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, xml]) => [path, strToU8(xml)]))));
}
