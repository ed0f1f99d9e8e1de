import { controlLabels, phrases } from './phrases';

/** Text, or a control by its name in the API. */
export type Piece = string | { control: string };

const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const IDS = `(?:${UUID}|"${UUID}"(?:, "${UUID}")*)`;
const escaped = [...phrases.keys()].map((phrase) => phrase.replace(/[().]/g, '\\$&').replace('<id>', IDS));
/** Messages put users' names and values in double quotes, so what is quoted is passed over. */
const PHRASE = new RegExp(String.raw`("[^"]*"|(?<!\w)(?:${escaped.join('|')})(?![\w-]))`);

export function piecesOf(message: string, place: 'site' | 'terminal' = 'site'): Piece[] {
  return message.split(PHRASE).flatMap((text) => {
    const found = phrases.get(text.replace(new RegExp(IDS), '<id>'));
    const wording = typeof found === 'object' ? found[place] : found;
    return wording?.split(/[{}]/).map((part, index) => (index % 2 ? { control: part } : part)) ?? text;
  });
}

/** A message where there can be no link: in a tooltip, a mail or a report. */
export function plainText(message: string): string {
  return piecesOf(message)
    .map((piece) => (typeof piece === 'string' ? piece : `“${controlLabels[piece.control]}”`))
    .join('');
}
