import { connectorOf } from './family';
import { flavour } from './flavour';

export const mysql = connectorOf(flavour);
