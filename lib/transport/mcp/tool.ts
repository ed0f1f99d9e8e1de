import type { Tool as Listing, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { lowestRoleFor, roleLabels } from '../../core/access/roles';
import { isRowproofError, RowproofError } from '../../core/errors';
import { quoteAll } from '../../core/wording';
import type { Caller } from '../../operations/operation';
import type { AnyOperation } from '../rest/routes/route';

const HINTS = {
  reads: { readOnlyHint: true, destructiveHint: false, idempotentHint: true },
  adds: { readOnlyHint: false, destructiveHint: false, idempotentHint: false },
  destroys: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
} satisfies Record<string, ToolAnnotations>;

interface Definition {
  name: string;
  title: string;
  description: string;
  effect: keyof typeof HINTS;
  operation: AnyOperation;
  /** The operation's fields that the tool offers, each with its description. An argument is its field in snake_case. */
  fields: Record<string, string>;
}

export interface Tool {
  listing: Listing;
  call(caller: Caller, given: Record<string, unknown>): Promise<unknown>;
}

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

/** The operation checks the role and the input. A tool only renames, in the input and in the errors. */
export function defineTool({ name, title, description, effect, operation, fields }: Definition): Tool {
  const fieldOf = new Map(Object.keys(fields).map((field) => [snakeCase(field), field]));
  const shape = operation.input.shape as Record<string, z.ZodType | undefined>;
  const schemas = Object.entries(fields).map(([field, text]) => {
    const schema = shape[field];
    if (!schema) throw new Error(`${operation.name} has no field ${field}`);
    return [snakeCase(field), schema.describe(text)];
  });
  const inputSchema = z.toJSONSchema(z.strictObject(Object.fromEntries(schemas)), { io: 'input' });
  const role = roleLabels[lowestRoleFor(operation.permission)];

  return {
    listing: {
      name,
      title,
      description: `${description}${operation.permission === 'view' ? '' : ` Takes at least the ${role} role.`}`,
      inputSchema: inputSchema as Listing['inputSchema'],
      annotations: { title, ...HINTS[effect], openWorldHint: false },
    },
    async call(caller, given) {
      const unknown = Object.keys(given).filter((argument) => !fieldOf.has(argument));
      if (unknown.length > 0) {
        const offered = [...fieldOf.keys()].join(', ') || 'none';
        throw new RowproofError(
          'INVALID_INPUT',
          `Unknown argument ${quoteAll(unknown).slice(0, 500)}. This tool takes: ${offered}.`,
        );
      }
      // Assistants often send null, or a blank filter, for an argument that they mean to leave out.
      const input = Object.entries(given).flatMap(([argument, value]) =>
        value === null || (value === '' && effect === 'reads') ? [] : [[fieldOf.get(argument), value]],
      );
      return operation(caller, Object.fromEntries(input) as never).catch((error: unknown) => {
        if (!isRowproofError(error) || error.code !== 'INVALID_INPUT') throw error;
        const rename = (word: string): string => (Object.hasOwn(fields, word) ? snakeCase(word) : word);
        throw new RowproofError(error.code, error.message.replace(/\w+/g, rename));
      });
    },
  };
}
