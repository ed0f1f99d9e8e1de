import { z } from 'zod';
import { differenceTypes } from '../core/run/difference';
import { frozenRunSchema } from '../core/run/frozen';
import { outcomeSchema } from '../core/run/summary';
import { documentIn } from './documents';

export const countsSchema = z.partialRecord(z.enum(differenceTypes), z.number());

export const frozenOf = documentIn('Run', 'frozen', frozenRunSchema);
export const storedOutcome = documentIn('Run', 'outcome', outcomeSchema);
export const unkeptOf = documentIn('Run', 'unkept', z.array(countsSchema));
