import { type Command, Option } from 'commander';
import { addReportFlags, type ReportFlags } from '../reports/flags';

export interface WatchFlags extends ReportFlags {
  json?: boolean;
}

export interface CheckFlags {
  strict?: boolean;
  json?: boolean;
}

export interface RunFlags extends WatchFlags, CheckFlags {
  pipeline?: string;
  source?: string;
  target?: string;
  sourceTimeZone?: string;
  targetTimeZone?: string;
  watch?: boolean;
}

const FILE = 'a YAML file, or - for standard input';
const STRICT = 'refuse a file that has warnings, such as an unknown key';
const JSON_ONLY = 'print the result as JSON, and nothing else';
const EXITS = 'Exits 0 when all pass, 1 on differences, 2 with no verdict';

/** `exitWith` runs an action, and makes its result the exit code. */
export function addWorkflowCommands(
  workflow: Command,
  exitWith: (action: () => Promise<number>) => Promise<void>,
): void {
  addReportFlags(workflow.command('run'))
    .description(
      `Run a workflow on two databases with no server, or submit it to ROWPROOF_URL with ROWPROOF_TOKEN. ${EXITS}`,
    )
    .argument('<file>', FILE)
    .option(
      '--source <url>',
      'run it here, on this database: a URL, or env:NAME for a variable that holds one',
    )
    .option('--target <url>', 'likewise')
    .option('--source-time-zone <zone>', "the zone of the source's zoneless timestamps (default: UTC)")
    .option('--target-time-zone <zone>', 'likewise for the target')
    .addOption(
      new Option('--pipeline <id>', 'submit it to the site, for the connections of this pipeline').conflicts([
        'source',
        'target',
        'sourceTimeZone',
        'targetTimeZone',
      ]),
    )
    .option(
      '--watch',
      'wait for the verdict of the site, as a report does; otherwise 0 only says that the workflow started',
    )
    .option('--strict', STRICT)
    .option('--json', JSON_ONLY)
    .action((file: string, flags: RunFlags) =>
      exitWith(async () => (await import('./run')).run(file, flags)),
    );

  addReportFlags(workflow.command('watch'))
    .description(`Wait for a workflow that was started before. ${EXITS}`)
    .argument('<id>', 'its id, or the address that `workflow run` printed')
    .option('--json', JSON_ONLY)
    .action((id: string, flags: WatchFlags) =>
      exitWith(async () => (await import('./run')).attach(id, flags)),
    );

  workflow
    .command('check')
    .description('Read a workflow file without a server. Exits 0 when it loads, else 2')
    .argument('<file>', FILE)
    .option('--strict', STRICT)
    .option('--json', 'print each entry with its defaults and rules applied')
    .action((file: string, flags: CheckFlags) =>
      exitWith(async () => (await import('./run')).check(file, flags)),
    );

  workflow
    .command('schema')
    .description('Print the JSON Schema of workflow files')
    .action(async () => {
      const { workflowJsonSchema } = await import('../../core/workflow/language/file');
      console.log(JSON.stringify(workflowJsonSchema(), null, 2));
    });
}
