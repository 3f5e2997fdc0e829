// The slowest files start first, so that no worker is left with one of them at the end while the others stand idle.
import { BaseSequencer, type TestSpecification } from "vitest/node";

const FIRST = ["stays-awake", "chaos.test", "simulation", "following", "e2e/", "contract/"];

function rankOf({ moduleId }: TestSpecification): number {
  const rank = FIRST.findIndex((name) => moduleId.includes(name));
  return rank < 0 ? FIRST.length : rank;
}

export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}
