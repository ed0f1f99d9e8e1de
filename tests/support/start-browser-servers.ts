import { setUpWith } from './start-servers';

export default setUpWith(['mysql', 'postgresql']);
