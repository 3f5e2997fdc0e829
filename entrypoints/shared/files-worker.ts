import { expose } from "comlink";
import { openInWorker } from "../../lib/store/open";
import { createFiles } from "../../lib/worker/files";

expose(createFiles(openInWorker()));
