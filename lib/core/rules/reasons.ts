import type { CheckType } from './checks';

export const languages = { en: 'English', de: 'Deutsch', es: 'Español' } as const;
export type Language = keyof typeof languages;

/** The structured columns of a rule, from which its reason is written. */
export interface ReasonParts {
  checkType: CheckType;
  column: string | null;
  parameter: string | null;
}

type Wording = Record<CheckType | 'unique_together', string>;

const wordings: Record<Language, Wording> = {
  en: {
    required: '{column} is required',
    unique: '{column} must be unique',
    unique_together: '{value} must be unique together',
    exists_in: '{column} must exist in {value}',
    equals: '{column} must equal {value}',
    not_equals: '{column} must not equal {value}',
    greater_than: '{column} must be greater than {value}',
    greater_or_equal: '{column} must be at least {value}',
    less_than: '{column} must be less than {value}',
    less_or_equal: '{column} must be at most {value}',
    contains: '{column} must contain "{value}"',
    not_contains: '{column} must not contain "{value}"',
    starts_with: '{column} must start with "{value}"',
    ends_with: '{column} must end with "{value}"',
    matches_pattern: '{column} must match the pattern "{value}"',
    condition_tree: 'The row does not meet a condition',
  },
  de: {
    required: '{column} ist ein Pflichtfeld',
    unique: '{column} muss eindeutig sein',
    unique_together: '{value} müssen zusammen eindeutig sein',
    exists_in: '{column} muss in {value} vorkommen',
    equals: '{column} muss gleich {value} sein',
    not_equals: '{column} darf nicht gleich {value} sein',
    greater_than: '{column} muss größer als {value} sein',
    greater_or_equal: '{column} muss mindestens {value} sein',
    less_than: '{column} muss kleiner als {value} sein',
    less_or_equal: '{column} darf höchstens {value} sein',
    contains: '{column} muss „{value}“ enthalten',
    not_contains: '{column} darf „{value}“ nicht enthalten',
    starts_with: '{column} muss mit „{value}“ beginnen',
    ends_with: '{column} muss auf „{value}“ enden',
    matches_pattern: '{column} muss dem Muster „{value}“ entsprechen',
    condition_tree: 'Die Zeile erfüllt eine Bedingung nicht',
  },
  es: {
    required: '{column} es obligatorio',
    unique: '{column} debe ser único',
    unique_together: 'La combinación de {value} debe ser única',
    exists_in: '{column} debe existir en {value}',
    equals: '{column} debe ser igual a {value}',
    not_equals: '{column} no debe ser igual a {value}',
    greater_than: '{column} debe ser mayor que {value}',
    greater_or_equal: '{column} debe ser como mínimo {value}',
    less_than: '{column} debe ser menor que {value}',
    less_or_equal: '{column} debe ser como máximo {value}',
    contains: '{column} debe contener «{value}»',
    not_contains: '{column} no debe contener «{value}»',
    starts_with: '{column} debe empezar por «{value}»',
    ends_with: '{column} debe terminar en «{value}»',
    matches_pattern: '{column} debe seguir el patrón «{value}»',
    condition_tree: 'La fila no cumple una condición',
  },
};

export function writeReason({ checkType, column, parameter }: ReasonParts, language: Language): string {
  const wording = wordings[language][checkType === 'unique' && parameter ? 'unique_together' : checkType];
  return wording.replace(/\{(\w+)\}/g, (_, part) => (part === 'column' ? column : parameter) ?? '…');
}

/** A message that the author typed is shown as typed; any other is written anew in the reader's language. */
export function reasonIn(language: Language, finding: ReasonParts & { message: string }): string {
  return finding.message === writeReason(finding, 'en') ? writeReason(finding, language) : finding.message;
}
