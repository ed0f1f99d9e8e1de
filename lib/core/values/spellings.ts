/** The one spelling of values that can be written in several ways. Undefined means "not such a value". */
import type { Present } from './value';

const UUID = /^(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32})$/i;

/** As 32 lower-case hex digits. */
export function readUuid({ type, value }: Present): string | undefined {
  if (type !== 'Bytes') return UUID.test(value) ? value.replaceAll('-', '').toLowerCase() : undefined;
  const bytes = Buffer.from(value, 'base64');
  return bytes.length === 16 ? bytes.toString('hex') : undefined;
}

export function formatUuid(hex: string): string {
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** The spellings under which a text key counts as this uuid. A search can list them all. */
export function uuidSpellings(hex: string): string[] {
  return [...new Set([formatUuid(hex), hex].flatMap((spelling) => [spelling, spelling.toUpperCase()]))];
}

export function isMacAddress(text: string): boolean {
  return /^[0-9a-f]{2}(?:[:-][0-9a-f]{2}){5}(?:(?:[:-][0-9a-f]{2}){2})?$/i.test(text);
}

/** An IP address without a mask that covers all of it, or a MAC address. */
export function readNetwork(text: string): string | undefined {
  if (isMacAddress(text)) return text.toLowerCase().replaceAll('-', ':');
  const [, address, mask] = /^([0-9a-f:.]+)(?:\/(\d{1,3}))?$/i.exec(text) ?? [];
  if (address === undefined) return undefined;
  const withMask = (plain: string, whole: string): string | undefined =>
    !mask || mask === whole ? plain : Number(mask) < Number(whole) ? `${plain}/${mask}` : undefined;
  if (/^\d{1,3}(?:\.\d{1,3}){3}$/.test(address)) return withMask(address, '32');
  const bracketed = `http://[${address}]`;
  return URL.canParse(bracketed) ? withMask(new URL(bracketed).hostname.slice(1, -1), '128') : undefined;
}

export interface Geometry {
  srid: string;
  /** Well-known text, in upper case and with each coordinate in its shortest form. */
  shape: string;
}

export function readGeometry(text: string): Geometry | undefined {
  const [, srid = '0', body] = /^(?:SRID=(\d+);)?([A-Z]+ ?(?:\([^]*\)|EMPTY))$/i.exec(text) ?? [];
  if (body === undefined) return undefined;
  const shape = body
    .replace(/-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi, (number) => String(Number(number)))
    .replace(/ ?([(),]) ?/g, '$1')
    .toUpperCase()
    // Some databases put each of these points in parentheses, and others refuse that.
    .replace(/(?<=MULTIPOINT\()(?:\([^()]*\),?)+/g, (points) => points.replace(/[()]/g, ''));
  return { srid, shape };
}
