/** The rules as the manual states them, on rows of text. It shares no code with the compiler. */
export type Cell = string | null;
export type Row = Record<string, Cell>;
export interface Tables {
  rows: Row[];
  referred: Row[];
  types: Record<string, string>;
}

const isBlank = (cell: Cell) => cell === null || /^ *$/.test(cell);
const unpadded = (text: string) => text.replace(/^ +| +$/g, '');

function number(text: string) {
  const [, sign, whole, fraction = ''] = /^([+-]?)(\d{0,35})(?:\.(\d{0,30}))?$/.exec(text) ?? [];
  return whole || fraction
    ? BigInt(`${sign === '-' ? '-' : ''}${whole}${fraction.padEnd(30, '0')}`)
    : undefined;
}

function instant(text: string, dayOnly = false) {
  const [, day, minute = '00:00', second = '00', fraction = ''] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?)?Z?$/.exec(text) ?? [];
  const iso = `${day}T${minute}:${second}`;
  if (!new Date(`${iso}Z`).toJSON()?.startsWith(iso)) return undefined;
  return dayOnly ? day : iso + fraction.padEnd(9, '0');
}

/** Something that `<` and `===` compare rightly; undefined when the text is no such value. */
function read(type: string, cell: string) {
  const text = unpadded(cell);
  switch (type) {
    case 'integer':
    case 'decimal':
      return number(text);
    case 'date':
    case 'date_time':
      return instant(text, type === 'date');
    case 'time':
      return instant(`1999-01-01 ${text}`);
    case 'yes_no':
      return /^(?:true|t|yes|y|1)$/i.test(text)
        ? true
        : /^(?:false|f|no|n|0)$/i.test(text)
          ? false
          : undefined;
    default:
      return cell;
  }
}

const comparisons = {
  equals: (a, b) => a === b,
  not_equals: (a, b) => a !== b,
  greater_than: (a, b) => a > b,
  greater_or_equal: (a, b) => a >= b,
  less_than: (a, b) => a < b,
  less_or_equal: (a, b) => a <= b,
};

const patterns = {
  contains: (cell, text) => cell.includes(text),
  not_contains: (cell, text) => !cell.includes(text),
  starts_with: (cell, text) => cell.startsWith(text),
  ends_with: (cell, text) => cell.endsWith(text),
  matches_pattern: (cell, text) =>
    new RegExp(`^${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('%', '[^]*')}$`).test(cell),
};

export function passes(node, row: Row, tables: Tables): boolean {
  const { checkType, column, parameter, group } = node;
  if (checkType === 'condition_tree') return passes(node.tree, row, tables);
  if (group) {
    const answers = node.children.map((child) => passes(child, row, tables));
    return group === 'OR' ? answers.includes(true) : answers.includes(false) === (group === 'NOT');
  }
  const columns: string[] = node.columns ?? [column];
  if (columns.some((name) => isBlank(row[name]))) return checkType !== 'required';
  if (checkType === 'required') return true;
  if (checkType === 'unique')
    return tables.rows.filter((other) => columns.every((name) => other[name] === row[name])).length === 1;
  if (checkType === 'exists_in')
    return tables.referred.some((other) => other[node.reference.column] === row[column]);
  if (checkType in patterns) return patterns[checkType](row[column], parameter);
  const value = read(tables.types[column], row[column]);
  return value !== undefined && comparisons[checkType](value, read(tables.types[column], parameter));
}
