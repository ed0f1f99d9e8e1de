/** The entry of a thread that scans slices. The build puts it beside the command line. */
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { planComparison } from '../core/plan/plan-comparison';
import { scanLanes } from '../engine/compare/scan-slices';
import { serveThread, type ThreadOrder } from '../engine/compare/thread-lanes';

const { sides, spec, lanes, ...order } = workerData as ThreadOrder;

await serveThread(parentPort as MessagePort, (ledger, signal) =>
  scanLanes({ ...order, plan: planComparison(sides, spec), ledger, signal }, lanes),
);
