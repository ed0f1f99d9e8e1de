import type { Failure } from '../errors';
import { controlLabels } from './phrases';

/** What follows these in a path is the name of a table or a column. */
const OWN = /^(columnMapping|fieldFunctions|deniedTables|maskedColumns|options\.epochUnits)\.(\D.*)$/s;

/** `startRun` and `start_run` read as "start run". */
export function inWords(name: string): string {
  return name.replace(/_|(?=[A-Z])/g, ' ').toLowerCase();
}

/** A field's path, such as `options.fetchSize` or `chained_events.1.pipeline_id`, as people read it. */
export function fieldLabel(path: string): string {
  const [, field = path, own] = OWN.exec(path) ?? [];
  const option = field.startsWith('options.') && controlLabels[field.slice('options.'.length)];
  const words = field.split('.').map((step) => inWords(step).replace(/ id$/, '').replace(/ ids$/, ' list'));
  return `${option ? `“${option}”` : words.join(' ')}${own ? ` of "${own}"` : ''}`;
}

/** The refusal of bad input opens each sentence with a field's path. `nameOf` says what stands there instead. */
export function withFieldNames({ message, fields = {} }: Failure, nameOf: (path: string) => string): string {
  return message
    .split(/(?<=\. )/)
    .map((sentence) => {
      const path = Object.keys(fields).find((one) => one && sentence.startsWith(`${one} `));
      return path ? nameOf(path) + sentence.slice(path.length) : sentence;
    })
    .join('');
}
