// The progress and the results of "Verify all".

import { getMeta, readConfig, type VerifyJob } from "../../lib/store/core/meta";
import { linksWithLosses } from "../../lib/store/delivery/links";
import { useLive } from "../../lib/view/live";

export const useVerifyJob = (): VerifyJob | undefined => useLive((db) => getMeta(db, "verify"));

export const useLossCount = (): number | undefined =>
  useLive(async (db) => (await linksWithLosses(db, (await readConfig(db)).connection?.destination ?? "")).length);
