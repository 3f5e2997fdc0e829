import { expose } from "comlink";
import { openDatabase } from "../../lib/store/open";
import { createFiles } from "../../lib/worker/files";

expose(createFiles(openDatabase()));
