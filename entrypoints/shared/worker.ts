import { expose } from "comlink";
import { openDatabase } from "../../lib/store/open";
import { createWorkerApi } from "../../lib/worker/api";

expose(createWorkerApi(openDatabase()));
