/** Documents stay as the bytes in which they are stored, since decoding them loses types, order and far-off dates. */
import { BSON } from 'mongodb';

/** One field of a document, or one item of an array. */
export interface Element {
  name: string;
  /** As `$type` spells it, but `uuid` for binary data of that subtype. */
  type: string;
  /** The whole document, and where in it the element and its value lie. */
  bytes: Buffer;
  head: number;
  start: number;
  end: number;
}

const TYPES =
  `- double string object array binData undefined objectId bool date null regex dbPointer javascript symbol
  javascriptWithScope int timestamp long decimal`.split(/\s+/);

export const NUMBER_TYPES = ['int', 'long', 'double', 'decimal'];

export function isNullType(type: string): boolean {
  return type === 'null' || type === 'undefined';
}

function elementAt(bytes: Buffer, place: BSON.OnDemand['BSONElement'], name: string): Element {
  const [code, start, length] = [place[0], place[3], place[4]];
  const isUuid =
    code === BSON.BSONType.binData && length === 21 && bytes[start + 4] === BSON.Binary.SUBTYPE_UUID;
  const type = isUuid ? 'uuid' : (TYPES[code] ?? (code === BSON.BSONType.maxKey ? 'maxKey' : 'minKey'));
  return { name, type, bytes, head: place[1] - 1, start, end: start + length };
}

export function elementsOf(bytes: Buffer, offset = 0): Element[] {
  return Array.from(BSON.onDemand.parseToElements(bytes, offset), (place) =>
    elementAt(bytes, place, bytes.toString('utf8', place[1], place[1] + place[2])),
  );
}

/** A step of the paths that a `Finder` seeks. `slot` is its place among the elements found. */
interface Step {
  name: string;
  spelled: Buffer;
  slot: number;
  within: Step[];
}

function isNamed(bytes: Buffer, start: number, length: number, { spelled }: Step): boolean {
  if (length !== spelled.length) return false;
  for (let index = 0; index < length; index++) if (bytes[start + index] !== spelled[index]) return false;
  return true;
}

/** Finds the same paths in many documents, in one pass over each and without decoding a name. */
export class Finder {
  private readonly top: Step[] = [];
  private slots = 0;

  /** Where `find` will put the element of each step of the path. */
  seek(path: readonly string[]): number[] {
    let steps = this.top;
    return path.map((name) => {
      const known = steps.find((step) => step.name === name);
      const step = known ?? { name, spelled: Buffer.from(name), slot: this.slots++, within: [] };
      if (!known) steps.push(step);
      steps = step.within;
      return step.slot;
    });
  }

  find(
    bytes: Buffer,
    offset = 0,
    steps = this.top,
    found = new Array<Element | undefined>(this.slots),
  ): (Element | undefined)[] {
    let next = 0;
    for (const place of BSON.onDemand.parseToElements(bytes, offset)) {
      // Fields mostly come in the order in which they are sought.
      for (let tried = 0; tried < steps.length; tried++) {
        const step = steps[next++ % steps.length] as Step;
        if (!isNamed(bytes, place[1], place[2], step)) continue;
        const element = (found[step.slot] ??= elementAt(bytes, place, step.name));
        if (step.within.length > 0 && (element.type === 'object' || element.type === 'array'))
          this.find(bytes, element.start, step.within, found);
        break;
      }
    }
    return found;
  }
}

/** The elements along a path, as far as the document has it. */
export function follow(top: readonly Element[], path: readonly string[]): Element[] {
  const trail: Element[] = [];
  for (const name of path) {
    const parent = trail.at(-1);
    if (parent && parent.type !== 'object' && parent.type !== 'array') break;
    const element = (parent ? elementsOf(parent.bytes, parent.start) : top).find((one) => one.name === name);
    if (!element) break;
    trail.push(element);
  }
  return trail;
}

/** The driver asks a date for nothing but its time, so this can be one beyond the range of `Date`. */
export function dateAt(millis: bigint): Date {
  return Object.assign(new Date(0), { getTime: () => Number(millis) });
}

/** A document that can be changed. A map keeps the order of names such as "2", which an object would not. */
export type Tree = Map<string, unknown>;

export function treeOf(bytes: Buffer, offset = 0): Tree {
  return new Map(elementsOf(bytes, offset).map((element) => [element.name, nodeOf(element)]));
}

/** The element as a value that the driver writes with the same type. */
export function nodeOf({ type, bytes, head, start, end }: Element): unknown {
  if (type === 'object') return treeOf(bytes, start);
  if (type === 'array') return elementsOf(bytes, start).map(nodeOf);
  if (type === 'string') return bytes.toString('utf8', start + 4, end - 1);
  if (type === 'date') return dateAt(bytes.readBigInt64LE(start));
  const alone = Buffer.alloc(end - start + 8);
  alone.writeInt32LE(alone.length);
  alone.set([bytes.readUInt8(head), 'v'.charCodeAt(0)], 4);
  bytes.copy(alone, 7, start, end);
  return BSON.deserialize(alone, { promoteValues: false, bsonRegExp: true }).v;
}

export function bytesOf(tree: Tree): Buffer {
  return Buffer.from(BSON.serialize(tree));
}
