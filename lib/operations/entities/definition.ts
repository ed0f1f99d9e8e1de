import { entityDefinitionSchema } from '../../core/entity/definition';
import { documentIn } from '../../store/documents';

export const definitionOf = documentIn('Entity', 'definition', entityDefinitionSchema);
