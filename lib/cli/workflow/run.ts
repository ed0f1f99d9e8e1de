import { basename } from 'node:path';
import { RowproofError, toFailure } from '../../core/errors';
import { suiteVerdict } from '../../core/run/suite';
import { countOf } from '../../core/wording';
import type { Started } from '../../core/workflow/saved';
import { print } from '../compare/report';
import { readEnds } from '../compare/request';
import { EXIT_CODES } from '../exit-codes';
import { prepareReports } from '../reports/write';
import { plain } from '../terminal';
import { type Client, connect } from './client';
import type { CheckFlags, RunFlags, WatchFlags } from './commands';
import { loadFile } from './file';
import { runLocally } from './local';
import { resultsOf } from './results';
import { describeEnd } from './text-report';
import { type Ended, watch } from './watch';

const printJson = (value: object): Promise<void> => print(`${JSON.stringify(value)}\n`);

/** With `--json`, standard output holds one document whatever happens. */
async function reporting({ json }: CheckFlags, action: () => Promise<number>): Promise<number> {
  try {
    return await action();
  } catch (error) {
    if (json) await printJson({ error: toFailure(error) });
    throw error;
  }
}

/** `taken` are the files that a report must not replace. */
async function conclude(flags: WatchFlags, taken: string[], work: () => Promise<Ended>): Promise<number> {
  const writeReports = prepareReports(flags, taken);
  const { result, findings } = await work();
  writeReports(resultsOf(result, findings));
  await (flags.json ? printJson(result) : print(describeEnd(result)));
  return EXIT_CODES[suiteVerdict(result.counts)];
}

/** `begin` gives the id of the workflow to wait for. A signal ends the waiting, and leaves the workflow alone. */
function follow(
  flags: WatchFlags,
  taken: string[],
  begin: (client: Client) => Promise<string>,
  announce?: (client: Client, id: string) => Promise<void>,
): Promise<number> {
  const leave = new AbortController();
  const client = connect(leave.signal);
  return conclude(flags, taken, async () => {
    const id = encodeURIComponent(await begin(client));
    const left = `Stopped watching. The workflow goes on: see it with "rowproof workflow watch ${id}".`;
    for (const signal of ['SIGINT', 'SIGTERM'])
      process.once(signal, () => leave.abort(new RowproofError('CANCELLED', left)));
    // Only now, since whoever reads it may send a signal at once.
    await announce?.(client, id);
    return watch(client, id, flags);
  });
}

export function run(path: string, flags: RunFlags): Promise<number> {
  const name = path === '-' ? undefined : plain(basename(path)).slice(0, 120);

  async function runHere({ source, target }: RunFlags): Promise<number> {
    if (source === undefined || target === undefined)
      throw new RowproofError('INVALID_INPUT', 'Give both --source and --target, or else --pipeline.');
    const ends = readEnds({ source, target }, flags);
    const taken = [path, ends.source.endpoint.database, ends.target.endpoint.database];
    return conclude(flags, taken, async () => {
      const loaded = await loadFile(path, flags.strict, ends);
      return runLocally({ ...loaded, name: name ?? 'Workflow', ends }, flags.json);
    });
  }

  async function submit(client: Client): Promise<Started> {
    const { yaml } = await loadFile(path, flags.strict);
    return client.post<Started>('/api/workflows', { pipelineId: flags.pipeline, yaml, name });
  }

  async function announce(client: Client, id: string): Promise<void> {
    if (!flags.json)
      await print(
        `Started the workflow${name ? ` "${name}"` : ''}. Follow it at\n${client.url}/workflows/runs/${id}\n\n`,
      );
  }

  return reporting(flags, async () => {
    if (flags.pipeline === undefined) return runHere(flags);
    if (flags.watch || (flags.junit ?? flags.markdown) !== undefined)
      return follow(flags, [path], async (client) => (await submit(client)).id, announce);
    const client = connect(new AbortController().signal);
    const started = await submit(client);
    await (flags.json ? printJson(started) : announce(client, started.id));
    return EXIT_CODES.PASS;
  });
}

export function attach(idOrAddress: string, flags: WatchFlags): Promise<number> {
  return reporting(flags, () => follow(flags, [], () => Promise.resolve(basename(idOrAddress))));
}

export function check(path: string, flags: CheckFlags): Promise<number> {
  return reporting(flags, async () => {
    const { workflow, warnings } = await loadFile(path, flags.strict);
    const summary = `${countOf(workflow.objects.length, 'entry', 'entries')}, ${countOf(warnings.length, 'warning')}`;
    await (flags.json ? printJson({ ...workflow, warnings }) : print(`The workflow loads: ${summary}.\n`));
    return EXIT_CODES.PASS;
  });
}
