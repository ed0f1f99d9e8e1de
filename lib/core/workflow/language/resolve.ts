import type { Both } from '../../side';
import type { Lexis } from '../../sql/tokens';
import { formatCount } from '../../wording';
import type { Workflow, WorkflowObject } from '../workflow';
import { checkObject } from './check-object';
import { entryLists, type WorkflowFile } from './file';
import type { Findings } from './findings';
import { mergeLayers, toLayer } from './layers';
import { MAX_EXPANDED_BYTES, MAX_OBJECTS } from './limits';
import { resolveEntry } from './resolve-entry';
import { offsetAt, type Path, type Tree } from './tree';

const LIST_TYPES = { tables: 'TABLE', views: 'VIEW', objects: null } as const;
const DEFAULTS = 'defaultTableConfiguration';

/** Each entry over `defaultTableConfiguration`, and that over the root. */
export function resolveWorkflow(
  file: WorkflowFile,
  tree: Tree,
  findings: Findings,
  lexes?: Both<Lexis>,
): Workflow {
  const defaults = file[DEFAULTS] ?? {};
  const rootLayer = toLayer(file, [], tree, findings);
  const defaultLayer = toLayer(defaults, [DEFAULTS], tree, findings);
  const entries = entryLists.flatMap((list) =>
    (file[list] ?? []).map((entry, index) => ({ list, index, entry })),
  );
  if (entries.length === 0)
    findings.error(tree.offset, 'A workflow needs at least one entry in "tables", "views" or "objects".');

  const objects: WorkflowObject[] = [];
  let size = 0;
  for (const { list, index, entry } of entries) {
    const path = [list, index];
    const table = mergeLayers(defaultLayer, toLayer(entry, path, tree, findings));
    const merged = mergeLayers(rootLayer, table);
    const object = resolveEntry(entry, LIST_TYPES[list], { file, table, merged });
    const levels: [object, Path][] = [
      [entry, path],
      [defaults, [DEFAULTS]],
      [file, []],
    ];
    const placeOf = (...keys: string[]): number => {
      const given = levels.flatMap(([level, at]) =>
        keys.filter((key) => key in level).map((key) => [...at, key]),
      );
      return offsetAt(tree, given[0] ?? path, 'key');
    };
    checkObject(object, placeOf, findings, lexes);

    size += JSON.stringify(object).length;
    if (objects.push(object) > MAX_OBJECTS || size > MAX_EXPANDED_BYTES) {
      findings.error(
        placeOf(),
        `A workflow may have at most ${formatCount(MAX_OBJECTS)} entries, and ${MAX_EXPANDED_BYTES >> 20} MB once each has its defaults and rules. Split it here.`,
      );
      break;
    }
  }
  return { affinity: file.affinity ?? null, objects };
}
