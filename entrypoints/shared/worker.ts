import { expose } from "comlink";
import { openDatabase } from "../../lib/store/database";
import { createWorkerApi } from "../../lib/worker/api";

expose(createWorkerApi(openDatabase()));
