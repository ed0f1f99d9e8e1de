import { connectorOf } from '../mysql/family';
import { dialect } from './dialect';

export const mariadb = connectorOf(dialect);
