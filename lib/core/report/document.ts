import { type Content, Html, markup, moment } from './html';

const STYLE = new Html(`
@page { margin: 16mm; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { max-width: 62rem; margin: 2.5rem auto; padding: 0 1.5rem; font: 13px/1.5 system-ui, sans-serif; color: #16191f; background: #fff; }
header, footer, .soft, dt, th { color: #555d6b; }
header { display: flex; justify-content: space-between; gap: 2rem; padding-bottom: .5rem; border-bottom: 2px solid #16191f; }
footer { margin-top: 2rem; padding-top: .5rem; border-top: 1px solid #c5cad3; font-size: 12px; }
h1 { margin: 1.25rem 0 .75rem; font-size: 22px; } h2 { margin: 1.75rem 0 .5rem; font-size: 15px; }
article h2:first-child { font-size: 18px; padding-top: 1rem; border-top: 2px solid #16191f; } h3 { margin: 1.5rem 0 .4rem; font-size: 14px; }
h1, h2, h3, td, dd, p { overflow-wrap: anywhere; } h2, h3 { break-after: avoid; } tr, .verdict { break-inside: avoid; }
a { color: #3b4fd8; } code { font: 12px ui-monospace, monospace; white-space: pre-wrap; }
mark { background: #f9c2be; color: inherit; } i { color: #555d6b; }
table { width: 100%; margin: .5rem 0; border-collapse: collapse; }
th, td { padding: .25rem .75rem .25rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid #e2e5ea; }
th { font-size: 12px; font-weight: 500; white-space: nowrap; } .whole { white-space: nowrap; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
dl { display: grid; grid-template-columns: 10rem 1fr; gap: .2rem 1rem; margin: .75rem 0; } dd { margin: 0; }
.options { columns: 2; margin: 0; padding: 0; list-style: none; color: #555d6b; } .options b { color: #16191f; }
.verdict { padding: .7rem 1rem; border-left: 4px solid; background: #f2f4f7; } .verdict strong { font-size: 16px; }
.verdict span { display: block; color: #16191f; }
.match { color: #116d3d; } .differ { color: #b3201c; } .partial { color: #3b4fd8; } .failed { color: #855000; }
@media print { body { margin: 0; padding: 0; max-width: none; } article { break-before: page; } a { color: inherit; text-decoration: none; } }
`);

export interface Provenance {
  by: string;
  at: string;
}

/** One file that loads nothing and runs nothing, wherever it is opened. */
export function reportDocument(
  title: string,
  { by, at }: Provenance,
  body: Content,
  caveat = `Values that a data access policy masks for ${by} are not shown.`,
): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Rowproof report</title><style>${STYLE}</style></head>
<body><header><b>Rowproof validation report</b><span>Exported ${moment(at)} by ${by}</span></header>
<main><h1>${title}</h1>
${body}</main>
<footer>A verdict speaks for the tables as they were while its run read them. ${caveat}</footer>
</body></html>
`.text;
}
