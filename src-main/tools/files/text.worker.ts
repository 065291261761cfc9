import { serveCalls } from "#main/async/worker-calls";
import { textJobs } from "./text-jobs";

serveCalls(textJobs);
