import { at } from '../at';
import type { Present } from '../values/value';
import { RowSet } from './row-set';

const MOST_DATES = 1 << 20;
const MOST_SHAPES = 1 << 14;

/**
 * Keeps rows' dates exactly, in ten bytes each: the 18 digits that follow the century, and the number
 * of a shape that holds the rest. A date that finds no room is left out.
 */
export class DateList {
  readonly rows = new RowSet();
  private readonly shapes = new Map<string, number>();
  private packed: { digits: BigUint64Array; shapes: Uint16Array } | undefined;

  add(row: number, { type, value }: Present): void {
    const index = this.rows.length;
    if (index === MOST_DATES) return;
    const digits = value.replace(/\D/g, '');
    const shape = `${type}|${digits.slice(0, 2)}|${digits.slice(20)}|${value.replace(/\d/g, '0')}`;
    const number = this.shapes.get(shape) ?? this.shapes.size;
    if (number === MOST_SHAPES) return;
    this.shapes.set(shape, number);
    // Pages that are never written take no memory.
    this.packed ??= { digits: new BigUint64Array(MOST_DATES), shapes: new Uint16Array(MOST_DATES) };
    this.packed.digits[index] = BigInt(`1${digits.slice(2, 20)}`);
    this.packed.shapes[index] = number;
    this.rows.add(row);
  }

  *[Symbol.iterator](): Iterator<[row: number, value: Present]> {
    if (!this.packed) return;
    const shapes = [...this.shapes.keys()].map((shape) => shape.split('|'));
    let index = 0;
    for (const row of this.rows) {
      const [type, head, tail, ...mask] = at(shapes, at(this.packed.shapes, index));
      const digits = `${head}${String(at(this.packed.digits, index++)).slice(1)}${tail}`;
      let [value, place] = ['', 0];
      for (const sign of mask.join('|')) value += sign === '0' ? digits.charAt(place++) : sign;
      yield [row, { type, value } as Present];
    }
  }
}
