/** The REST routes and their objects, from the OpenAPI document that the site serves. */
import { TOKEN_HEADER } from '../../lib/transport/rest/fire-trigger';
import { openApiDocument } from '../../lib/transport/rest/openapi';
import { code, fieldTable, inputTable, outline, type Schema, sentence } from './markdown';

interface Body {
  content?: { 'application/json'?: { schema: Schema } };
}

interface Operation {
  summary: string;
  description?: string;
  security?: unknown[];
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

const { paths, components } = openApiDocument() as {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
};

const jsonOf = (body?: Body): Schema | undefined => body?.content?.['application/json']?.schema;

/** The page's first lines explain these once. */
const COMMON = ['limit', 'offset', 'version'];

function inputOf({ parameters = [], requestBody }: Operation): Schema {
  const query = parameters.filter((parameter) => parameter.in === 'query');
  const { properties = {}, required } = jsonOf(requestBody) ?? {
    properties: Object.fromEntries(
      query.map(({ name, description, schema }) => [name, { description, ...schema }]),
    ),
    required: query.filter((parameter) => parameter.required).map(({ name }) => name),
  };
  return {
    required,
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => !COMMON.includes(name))),
  };
}

export function routeSections(): string[] {
  const [areas, pointers] = [new Map<string, string[]>(), new Map<string, string>()];
  /** A long text stands once, and later routes point to it. */
  function once(text: string, pointer: string): string {
    const earlier = pointers.get(text);
    if (!earlier && text.length > 300) pointers.set(text, pointer);
    return earlier ?? text;
  }
  for (const [path, methods] of Object.entries(paths)) {
    const area = path.split('/').slice(0, 3).join('/');
    for (const [method, operation] of Object.entries(methods)) {
      if (method === 'put' && methods.patch) continue;
      const [status, body] = Object.entries(operation.responses)[0] ?? [];
      const answer = jsonOf(body);
      const verbs = method === 'patch' && methods.put ? 'PATCH or PUT' : method.toUpperCase();
      const access =
        operation.description ??
        (operation.security?.length
          ? `Takes the flow's token in ${code(TOKEN_HEADER)}.`
          : 'Needs no sign-in.');
      const title = `${verbs} ${code(path)}`;
      areas.set(area, [
        ...(areas.get(area) ?? []),
        `### ${title}`,
        `${sentence(operation.summary)} ${access}`,
        once(inputTable(inputOf(operation)), `Takes the same fields as ${title}.`),
        once(`Answers ${status} with ${answer ? outline(answer) : 'a file'}.`, `Answers as ${title} does.`),
      ]);
    }
  }
  const contents = [...areas.keys()].map((area) => `[${area}](#${area.replace(/[/.]/g, '')})`).join(' · ');
  return [contents, ...[...areas].flatMap(([area, parts]) => [`## ${area}`, ...parts])];
}

export function objectSections(): string[] {
  return Object.entries(components.schemas)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .flatMap(([name, schema]) => [`## ${name}`, fieldTable(schema)]);
}
