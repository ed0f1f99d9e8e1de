import { z } from 'zod';
import { differenceTypes } from '../core/run/difference';
import { frozenRunSchema } from '../core/run/frozen';
import { outcomeSchema } from '../core/run/summary';
import { valueSchema } from '../core/values/value';
import { documentIn } from './documents';

export const countsSchema = z.partialRecord(z.enum(differenceTypes), z.number());

const boundSchema = z.array(valueSchema).optional();
export const rangeSchema = z.object({ after: boundSchema, through: boundSchema });

export const frozenOf = documentIn('Run', 'frozen', frozenRunSchema);
export const storedOutcome = documentIn('Run', 'outcome', outcomeSchema);
export const unkeptOf = documentIn('Run', 'unkept', z.array(countsSchema));
