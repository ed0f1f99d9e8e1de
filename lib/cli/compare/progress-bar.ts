import { SingleBar } from 'cli-progress';
import { phaseLabels, rateOf } from '../../core/run/progress';
import { showInvisible } from '../../core/values/changed-span';
import { formatCount, formatDuration } from '../../core/wording';
import type { LocalLedger } from '../../engine/run/local-ledger';

/** Shows a run's progress on standard error, if that is a terminal. Returns the function that removes it. */
export function showProgress(table: string, ledger: LocalLedger): () => void {
  if (!process.stderr.isTTY) return () => undefined;
  const bar = new SingleBar({
    stream: process.stderr,
    format: '{bar} {text}',
    barsize: 24,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: null,
  });
  const started = Date.now();
  const name = showInvisible(table, false);
  bar.start(1, 0, { text: name });
  const timer = setInterval(() => {
    const { phase = 'PLANNING', estimatedRows = null } = ledger.progress ?? {};
    const rows = ledger.tally.rows.source;
    const { rowsPerSecond, secondsLeft } = rateOf(rows, estimatedRows, Date.now() - started);
    const rate =
      phase === 'SCANNING' && rowsPerSecond
        ? `, ${formatCount(rowsPerSecond)}/s${secondsLeft === null ? '' : `, ${formatDuration(secondsLeft * 1000)} left`}`
        : '';
    bar.update(estimatedRows ? Math.min(0.99, rows / estimatedRows) : 0, {
      text: `${name}  ${phaseLabels[phase]}  ${formatCount(rows)} rows${rate}`,
    });
  }, 100);
  return () => {
    clearInterval(timer);
    bar.stop();
  };
}
