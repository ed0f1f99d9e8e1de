const DIGITS = '0123456789abcdef';

/** A map by difference id. A run's ids count up in hex, so sixteen share an entry, and a million take about 20 MB. */
export class IdMap<T extends object | true> {
  size = 0;
  private readonly entries = new Map<string, (T | undefined)[]>();

  get(id: string): T | undefined {
    const [head, place] = split(id);
    return this.entries.get(head)?.[place];
  }

  /** Undefined takes the id out. */
  set(id: string, value: T | undefined): void {
    const [head, place] = split(id);
    let entry = this.entries.get(head);
    if (!entry) this.entries.set(head, (entry = new Array<T | undefined>(DIGITS.length + 1)));
    this.size += Number(value !== undefined) - Number(entry[place] !== undefined);
    entry[place] = value;
  }
}

function split(id: string): [head: string, place: number] {
  const digit = DIGITS.indexOf(id.at(-1) ?? '-');
  return [digit < 0 ? id : id.slice(0, -1), digit + 1];
}
