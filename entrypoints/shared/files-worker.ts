import { expose } from "comlink";
import { createFiles } from "../../lib/data/worker";
import { openInWorker } from "../../lib/store/open";

expose(createFiles(openInWorker()));
