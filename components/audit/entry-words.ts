import { roleLabels } from '@/lib/core/access/roles';
import { type AuditEventView, type Change, changeInWords } from '@/lib/core/audit';
import { eventCatalog, eventTypes } from '@/lib/core/events/catalog';
import { fieldLabel } from '@/lib/core/plain/fields';
import { plainText } from '@/lib/core/plain/message';
import { consentLabels } from '@/lib/core/reconcile/consents';
import { checkLabels } from '@/lib/core/rules/checks';
import { optionFields, optionNames } from '@/lib/core/run/option-fields';
import { taskLabels } from '@/lib/core/scheduler/action';

type Labels = Partial<Record<string, string>>;

/** The fields whose values are codes. */
const CODED: [field: RegExp, Labels][] = [
  [/^(?:role|deniedTables\.|maskedColumns\.)/, roleLabels],
  [
    /^(?:eventTypes|platform_event)$/,
    Object.fromEntries(eventTypes.map((type) => [type, eventCatalog[type].label])),
  ],
  [/task_type$/, taskLabels],
  [/checkType$/, checkLabels],
  ...optionNames.map((name): [RegExp, Labels] => [
    new RegExp(`^options\\.${name}$`),
    Object.fromEntries(optionFields[name].choices?.map(([value, label]) => [String(value), label]) ?? []),
  ]),
];

/** A role or a consent, where a summary lists one. What is quoted is passed over. */
const LISTED = /"[^"]*"|(?<= as | last | give |, with (?:\w+, )*)\w+/g;
const LISTED_LABELS = new Map([
  ...Object.entries(roleLabels),
  ...Object.entries(consentLabels).map(([name, label]) => [name, `“${label}”`] as const),
]);

function plainChange({ field, from, to }: Change): string {
  const labels = new Map(Object.entries(CODED.find(([path]) => path.test(field))?.[1] ?? {}));
  const label = (value: Change['from']): Change['from'] =>
    value && value.replace(/[^, ]+/g, (code) => labels.get(code) ?? code);
  return changeInWords({ field: fieldLabel(field), from: label(from), to: label(to) });
}

/** An entry's summary, which is stored with the API's names. */
export function entryInWords({ summary, changes }: Pick<AuditEventView, 'summary' | 'changes'>): string {
  if (changes.length === 0)
    return plainText(summary.replace(LISTED, (word) => LISTED_LABELS.get(word) ?? word));
  return changes.reduce(
    (text, change) => text.replace(changeInWords(change), () => plainChange(change)),
    summary,
  );
}
