import { type Command, Option } from 'commander';
import { addFileFlags } from './file-flags';

export interface CompareFlags {
  table?: string[];
  targetTable?: string;
  key?: string;
  columns?: string;
  map?: string[];
  where?: string;
  whereSource?: string;
  whereTarget?: string;
  orderBySource?: string;
  orderByTarget?: string;
  filter?: string;
  fieldFunctions?: string;
  sourceTimeZone?: string;
  targetTimeZone?: string;
  options?: string;
  strict?: boolean;
  lossless?: boolean;
  countOnly?: boolean;
  visibleRowsOnly?: boolean;
  keyless?: boolean;
  binary?: boolean;
  maxDifferences?: string;
  settleSeconds?: string;
  strategy?: string;
  epochUnit?: string[];
  show: string;
  json?: boolean;
  jsonl?: boolean;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addCompareFlags(command: Command): Command {
  command
    .option(
      '--table <name>',
      "a source table, or the database's beside a file; repeat for more (default: every table)",
      collect,
    )
    .option('--target-table <name>', 'the target of a single --table, when it does not pair by name')
    .option('--key <a,b>', 'the columns that identify a row (default: the primary key, else a unique index)')
    .option('--columns <a,b>', 'compare only these columns')
    .option('--map <source=target>', 'pair two columns; "source=" leaves one out; repeat for more', collect)
    .option('--where <sql>', 'a condition for both sides')
    .option('--where-source <sql>', "a condition in the source's SQL, or a JSON filter for a collection")
    .option('--where-target <sql>', 'likewise for the target')
    .option('--order-by-source <sql>', 'expressions that stand in for the key on the source')
    .option('--order-by-target <sql>', 'likewise on the target')
    .option('--filter <json>', 'the entity filter to replay')
    .option('--field-functions <json>', 'the field functions to replay, by target column')
    .option('--source-time-zone <zone>', "the zone of the source's zoneless timestamps (default: UTC)")
    .option('--target-time-zone <zone>', 'likewise for the target')
    .option('--strict', 'use the strict profile')
    .addOption(
      new Option('--lossless', 'equate only values that the target gives back whole').conflicts('strict'),
    )
    .option('--count-only', 'compare the row counts only')
    .option('--visible-rows-only', 'under row-level security, compare the rows that the accounts see')
    .option('--keyless', 'compare a table with no primary key as a multiset, even if it has a unique index')
    .option('--binary', 'compare binary and large columns, whatever --options says')
    .option('--max-differences <number>', 'stop after this many (default: read both tables to the end)')
    .option('--settle-seconds <number>', 'keep re-reading differences this long')
    .option('--strategy <name>', 'AUTO, STREAM or DIGEST')
    .option(
      '--epoch-unit <column=unit>',
      "what a column's numbers count: DAYS, SECONDS, MILLIS, MICROS or NANOS; repeat for more",
      collect,
    )
    .option('--options <json>', 'any run option, as in the REST API')
    .option('--show <number>', 'differences to print for each table', '20')
    .option(
      '--json',
      'print every result as JSON, with up to 50,000 differences for a table, and nothing else',
    )
    .addOption(
      new Option(
        '--jsonl',
        'print a line of JSON for every difference, and one that sums up each table',
      ).conflicts('json'),
    );
  return addFileFlags(command);
}
