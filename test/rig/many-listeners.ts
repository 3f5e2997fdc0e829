// Every background job listens to the same abort signal, and Node warns of a leak when there are more than ten.
import { setMaxListeners } from "node:events";

setMaxListeners(100);
