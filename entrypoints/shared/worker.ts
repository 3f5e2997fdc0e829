import { expose } from "comlink";
import { openInWorker } from "../../lib/store/open";
import { createWorkerApi } from "../../lib/worker/api";

expose(createWorkerApi(openInWorker()));
