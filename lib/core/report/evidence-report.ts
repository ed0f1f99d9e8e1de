/** The manifest, for people. It says nothing that the manifest does not. */
import { describeSubject } from '../acceptances/entry';
import type { Manifest, TableRecord } from '../evidence/manifest';
import type { ServerRecord } from '../evidence/servers';
import { headlineOf, signingOf, verdictTones, warningsOf } from '../evidence/wording';
import { plainText } from '../plain/message';
import { noticeLabels } from '../run/notice';
import { describeOption, optionFields, optionNames } from '../run/option-fields';
import { sides } from '../side';
import { capitalize, formatCount } from '../wording';
import { reportDocument } from './document';
import { code, type Content, facts, markup, moment, table } from './html';
import { optionsOf, tablePair, verdictBox, whole } from './run-report';

const section = (title: string, content: Content): Content =>
  content && markup`<h2>${title}</h2>${content}\n`;
const count = (number: number | null): Content => number !== null && formatCount(number);

function scopeOf({ scope }: Manifest): Content {
  if (!scope)
    return markup`<p>Only the rows of the tables below. Coverage and structure were not checked.</p>`;
  return facts([
    ['Checked', 'Coverage, structure and rows'],
    ['Schemas', code(scope.schemas.join(', ')) || 'All that the connection lists'],
    ['Only', code(scope.include.join(', '))],
    ['Left out', code(scope.exclude.join(', '))],
  ]);
}

function serversOf({ servers }: Manifest): Content {
  const row = (label: string, cell: (server: ServerRecord) => Content): Content[] => [
    whole(label),
    ...sides.map((side) => cell(servers[side]) || markup`<i>Not known</i>`),
  ];
  return table(
    ['', 'Source', 'Target'],
    [
      row('Address', ({ address }) => code(address)),
      row('Product', ({ product }) => product),
      row('Identity', ({ identity }) => code(identity)),
      row('Log before', ({ logPositionBefore }) => code(logPositionBefore)),
      row('Log after', ({ logPositionAfter }) => code(logPositionAfter)),
      row('Writes', ({ writtenDuringRun: written }) =>
        written ? markup`<b class="failed">Written to during the run</b>` : written === false && 'None seen',
      ),
    ],
  );
}

function tablesOf(tables: TableRecord[]): Content {
  const rows = tables
    .toSorted((a, b) => Number(a.verdict === 'PASS') - Number(b.verdict === 'PASS'))
    .map((one) => [
      tablePair({ ...one, sourceTable: one.table }),
      markup`<b class="${verdictTones[one.verdict]}">${one.summary}</b> ${one.error && plainText(one.error)}`,
      ...[one.sourceRows, one.targetRows, one.differences.totalDifferences].map(count),
      ...[one.acceptedDifferences, one.toleratedValues].map(count),
    ]);
  return table(
    ['Table', 'Result', 'Source rows#', 'Target rows#', 'Differ#', 'Accepted#', 'Tolerated#'],
    rows,
  );
}

/** All that narrowed or loosened a table's comparison. */
function leewayOf({ table: name, skippedColumns, rules, options, notices }: TableRecord): Content[][] {
  const rows: [string, Content][] = [
    ...skippedColumns.map((column): [string, Content] => ['Not compared', code(column)]),
    ...Object.entries(rules).map(([label, text]): [string, Content] => [label, code(text)]),
    ...optionNames
      .filter((option) => option in options)
      .map((option): [string, Content] => [
        optionFields[option].label,
        describeOption(option, options[option]),
      ]),
    ...notices.map(({ code: kind, column, detail }): [string, Content] => [
      noticeLabels[kind],
      [code(column), ' ', plainText(detail)],
    ]),
  ];
  return rows.map(([label, content], index) => [index === 0 && whole(name), whole(label), content]);
}

function acceptancesOf({ acceptances }: Manifest): Content {
  const rows = acceptances.map((entry) => [
    capitalize(describeSubject(entry)),
    entry.reason,
    [entry.acceptedBy, entry.acceptedAt && markup`<br>${whole(moment(entry.acceptedAt))}`],
    entry.until && whole(`${entry.until}${entry.state === 'EXPIRED' ? ' (expired)' : ''}`),
    count(entry.matched),
  ]);
  return table(['What', 'Why', 'By', 'Until', 'Matched#'], rows);
}

function repairsOf({ repairs }: Manifest): Content {
  const rows = repairs.map((one) => [
    whole(moment(one.at)),
    one.by,
    [one.table, one.withoutTriggers && ', without triggers', one.undone && ', undone'],
    ...[one.inserted, one.updated, one.deleted, one.skipped].map(count),
  ]);
  return table(['When', 'Who', 'Table', 'Inserted#', 'Updated#', 'Deleted#', 'Skipped#'], rows);
}

export function evidenceReport(manifest: Manifest): string {
  const { verdict, findings, unchecked, tables } = manifest;
  const listed = (some: { table: string | null; detail: string }[]): Content =>
    table(
      ['Table', 'What'],
      some.map((one) => [one.table && whole(one.table), plainText(one.detail)]),
    );
  const found = (wanted: string): Content => listed(findings.filter(({ severity }) => severity === wanted));
  const body = [
    verdictBox({
      tone: verdictTones[verdict],
      headline: `${verdict}: ${headlineOf(manifest)}`,
      explanation: signingOf(manifest),
    }),
    warningsOf(manifest.servers).map((headline) => verdictBox({ tone: 'failed', headline })),
    facts([
      ['Started', `${moment(manifest.startedAt)} by ${manifest.startedBy}`],
      ['Ended', moment(manifest.endedAt)],
      ['Rowproof', manifest.rowproofVersion],
    ]),
    section('Not checked', listed(unchecked)),
    section('What the target lacks', found('FAIL')),
    section('Scope', scopeOf(manifest)),
    section('Servers', serversOf(manifest)),
    section('Tables', tablesOf(tables)),
    section('Acceptances', acceptancesOf(manifest)),
    section('Accepted findings', found('ACCEPTED')),
    section('Tolerated, skipped or assumed', table(['Table', 'What', 'Detail'], tables.flatMap(leewayOf))),
    section('Notes on the structure', found('NOTE')),
    section('Repairs', repairsOf(manifest)),
    section('Options', optionsOf(manifest)),
  ];
  const caveat = 'This page proves nothing by itself: verify the signature of the archive that holds it.';
  return reportDocument(manifest.title, { by: manifest.createdBy, at: manifest.createdAt }, body, caveat);
}
