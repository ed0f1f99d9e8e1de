import { dialect } from './dialect';
import { connectorOf } from './family';

export const mysql = connectorOf(dialect);
