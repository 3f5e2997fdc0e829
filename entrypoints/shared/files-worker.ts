import { expose } from "comlink";
import { openDatabase } from "../../lib/store/database";
import { createFiles } from "../../lib/worker/files";

expose(createFiles(openDatabase()));
