import { toDifferenceView } from '../../core/run/difference-view';
import { print, type Report } from './report';

const CHUNK = 1 << 16;

export function jsonReport(): Report {
  let opening = '{"runs":[';
  return {
    async add(result, differences) {
      let text = `${opening}${JSON.stringify(result).slice(0, -1)},"differences":[`;
      opening = ',';
      let count = 0;
      for (const difference of differences) {
        text += (count > 0 ? ',' : '') + JSON.stringify(toDifferenceView(String(++count), difference));
        if (text.length < CHUNK) continue;
        await print(text);
        text = '';
      }
      await print(`${text}]}`);
    },
    end({ targetOnlyTables, failure: error }) {
      const rest = JSON.stringify({ targetOnlyTables, error }).slice(1);
      return print(`${opening === ',' ? '' : opening}]${rest === '}' ? '' : ','}${rest}\n`);
    },
  };
}
