/** The entry of a thread that scans slices. The build puts it beside the command line. */
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { serveScans, type ThreadOrder } from '../engine/run/scan-thread';

serveScans(parentPort as MessagePort, workerData as ThreadOrder);
