import { workerData } from "node:worker_threads";
import { serveCalls } from "#main/async/worker-calls";
import { checkpointService } from "./service";
import type { Places } from "./snapshot";
import { seeArchivesAsFiles } from "./versions";

seeArchivesAsFiles();
serveCalls(checkpointService(workerData as Places));
