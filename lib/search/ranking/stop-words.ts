/** English words that say nothing about a subject. The single letters are what is left of "it's" and "don't". */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about after again all also am an and another any anymore anything are aren as at be because been before being but by
  can could couldn d did didn do does doesn doing don each even ever for from get gets getting go goes going got had has
  hasn have he her here him his how i if in into is isn it its just keeps kept ll m made make makes many me more much my no
  not of off on one only or other our out over own re really s several she should so some someone something still t than
  that the their them then there these they thing things this those through to too up us ve very was wasn we went were
  weren what when whenever where which while who why will with without won would wouldn yet you your`.split(/\s+/),
);
