import { connectorOf } from '../mysql/family';
import { flavour } from './flavour';

export const mariadb = connectorOf(flavour);
