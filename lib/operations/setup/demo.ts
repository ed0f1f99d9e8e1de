import { demoTables, writeDemoFiles } from '../../connectors/sqlite/demo-files';
import { filesDirectory } from '../../store/settings';
import { createConnection } from '../connections/write';
import { createEntities } from '../entities/create';
import type { Caller } from '../operation';
import { createPipeline } from '../pipelines/create';
import { addDemoApps } from './demo-apps';

export async function addDemo(admin: Caller): Promise<void> {
  const urls = writeDemoFiles(filesDirectory());
  const source = await createConnection(admin, { name: 'Demo source', url: urls.source });
  const target = await createConnection(admin, { name: 'Demo target', url: urls.target });
  const pipeline = await createPipeline(admin, {
    name: 'Demo',
    sourceConnectionId: source.id,
    targetConnectionId: target.id,
  });
  await createEntities(admin, {
    pipelineId: pipeline.id,
    entities: demoTables.map((sourceTable) => ({ sourceTable })),
  });
  await addDemoApps(admin, { source: source.id, target: target.id });
}
