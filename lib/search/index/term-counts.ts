// Collects the postings of a segment's terms while its messages are scanned. They are kept in typed arrays, because an
// object and a list for each of several hundred thousand terms would keep the garbage collector busy.

import { type createPostingsWriter, withOneMore } from "./postings";

/** A posting is the message's number, its counts, its neighbour bits, and the offset of the term's next posting. */
const [DOC, COUNTS, NEIGHBOUR_BITS, NEXT, POSTING_SIZE] = [0, 1, 2, 3, 4];
/** For each term, the offsets of its first and latest posting, and the message of the latest plus one. */
const [FIRST, LATEST, LATEST_DOC, TERM_SIZE] = [0, 1, 2, 4];

function withRoomFor(array: Int32Array<ArrayBuffer>, length: number): Int32Array<ArrayBuffer> {
  if (length <= array.length) return array;
  const larger = new Int32Array(2 * array.length);
  larger.set(array);
  return larger;
}

export class TermCounts {
  private readonly ids = new Map<string, number>();
  private terms = new Int32Array(1024);
  private postings = new Int32Array(1024);
  /** The offset 0 stands for no posting. */
  private end = POSTING_SIZE;

  /** A number above 0. */
  idOf(term: string): number {
    const known = this.ids.get(term);
    if (known) return known;
    const id = (this.ids.size + 1) * TERM_SIZE;
    this.ids.set(term, id);
    this.terms = withRoomFor(this.terms, id + TERM_SIZE);
    return id;
  }

  /** `doc` must not be lower than at any earlier call. */
  count(id: number, doc: number, isSaid: boolean, neighbourBits: number): void {
    if (this.terms[id + LATEST_DOC] !== doc + 1) this.addPosting(id, doc);
    const at = (this.terms[id + LATEST] ?? 0) + COUNTS;
    this.postings[at] = withOneMore(this.postings[at] ?? 0, isSaid);
    this.addNeighbourBits(id, neighbourBits);
  }

  /** Adds them to the term's latest posting. */
  addNeighbourBits(id: number, bits: number): void {
    const at = (this.terms[id + LATEST] ?? 0) + NEIGHBOUR_BITS;
    this.postings[at] = (this.postings[at] ?? 0) | bits;
  }

  private addPosting(id: number, doc: number): void {
    const [{ terms }, at] = [this, this.end];
    this.end += POSTING_SIZE;
    this.postings = withRoomFor(this.postings, this.end);
    this.postings[at + DOC] = doc;
    const latest = terms[id + LATEST];
    if (latest) this.postings[latest + NEXT] = at;
    else terms[id + FIRST] = at;
    terms[id + LATEST] = at;
    terms[id + LATEST_DOC] = doc + 1;
  }

  /** The number of postings so far. */
  size(): number {
    return this.end / POSTING_SIZE - 1;
  }

  sortedTerms(): string[] {
    return [...this.ids.keys()].sort();
  }

  write(term: string, writer: ReturnType<typeof createPostingsWriter>): void {
    const { postings } = this;
    for (let at = this.terms[this.idOf(term) + FIRST]; at; at = postings[at + NEXT])
      writer.add(postings[at + DOC] ?? 0, postings[at + COUNTS] ?? 0, postings[at + NEIGHBOUR_BITS] ?? 0);
    writer.endTerm(term);
  }
}
