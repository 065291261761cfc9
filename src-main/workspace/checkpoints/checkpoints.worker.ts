import { workerData } from "node:worker_threads";
import { serveCalls } from "#main/async/worker-calls";
import { checkpointService } from "./service";

const { dataFolder, storeFolder } = workerData as { dataFolder: string; storeFolder: string };
serveCalls(checkpointService(dataFolder, storeFolder));
