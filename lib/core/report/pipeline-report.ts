import { type Tone, type Verdict, verdictOf, withTolerated } from '../run/verdict';
import { sumOf } from '../sum-of';
import type { EntityView, PipelineView } from '../views';
import { countOf, formatCount } from '../wording';
import { type Content, facts, markup, moment, table } from './html';
import { limitsOf, type RunEvidence, runReport, tablePair, verdictBox } from './run-report';

export interface EntityEvidence {
  entity: EntityView;
  /** Of its last run that has ended. */
  evidence?: RunEvidence;
}

/** The pipeline matches only if each entity had a full, clean run. */
function overall(tones: (Tone | undefined)[]): Omit<Verdict, 'label'> {
  const count = (tone: Tone): number => tones.filter((one) => one === tone).length;
  const [match, partial, differ] = [count('match'), count('partial'), count('differ')];
  const unknown = tones.length - match - partial - differ;
  const entities = countOf(tones.length, 'entity', 'entities');
  if (tones.length === 0) return { tone: 'stopped', headline: 'This pipeline has no entities' };
  if (match === tones.length) return { tone: 'match', headline: `No differences found in ${entities}` };
  const parts = {
    'with differences': differ,
    'with no verdict that holds': unknown,
    'checked in part or out of date': partial,
    'fully matching': match,
  };
  return {
    tone: differ > 0 ? 'differ' : unknown > 0 ? 'failed' : 'partial',
    headline:
      differ > 0
        ? `Differences found in ${formatCount(differ)} of ${entities}`
        : 'Not everything has been shown to match',
    explanation: `${Object.entries(parts)
      .flatMap(([label, number]) => (number > 0 ? [`${formatCount(number)} ${label}`] : []))
      .join(', ')}.`,
  };
}

export function pipelineReport({ source, target }: PipelineView, entities: EntityEvidence[]): Content {
  const rows = entities.map(({ entity, evidence }): Content[] => {
    if (!evidence) return [tablePair(entity), markup`<b class="failed">Never validated</b>`, '', '', '', ''];
    const { run } = evidence;
    const { tone, headline } = verdictOf(run);
    return [
      markup`<a href="#${entity.id}">${tablePair(run)}</a>`,
      markup`<b class="${tone}">${headline}</b>`,
      limitsOf(run).join(', ') || 'Whole table',
      run.sourceRowsCount !== null && formatCount(run.sourceRowsCount),
      moment(run.startedAt),
      run.startedBy,
    ];
  });
  const verdict = overall(entities.map(({ evidence }) => evidence && verdictOf(evidence.run).tone));
  const accepted = sumOf(entities, ({ evidence }) => evidence?.run.acceptedCount ?? 0);
  const tolerated = sumOf(entities, ({ evidence }) => evidence?.run.scope.toleratedValues ?? 0);
  return [
    verdictBox({ ...verdict, headline: withTolerated(verdict.headline, tolerated, accepted) }),
    facts([
      ['Source', source.name],
      ['Target', target.name],
    ]),
    table(['Entity', 'Last verdict', 'Scope', 'Source rows#', 'Started', 'By'], rows),
    entities.map(
      ({ entity, evidence }) =>
        evidence &&
        markup`<article id="${entity.id}"><h2>${tablePair(evidence.run)}</h2>${runReport(evidence, 3)}</article>\n`,
    ),
  ];
}
