// Finds secrets that have no name of their own, but look like one and closely follow a word that suggests one: a call's
// argument, a default in a block, or the output of a command.
import { type Finder, lastGroupSpan, type Span } from "./span";
import { isLocation, looksLikePassword, looksRandom } from "./values";

const CUE =
  /pass(?:word|wd|phrase)|secret|api.?key|(?:access|auth|bearer|refresh).?token|credential|SecureString|(?:jwt|hmac|cipher|crypt|auth|login|sign.?in|connect|mysqli|pdo|client)[\w.>-]{0,24}\(/gi;
const REACH = { characters: 160, lines: 3 };
/** A quoted word, or a word that is alone on its line. */
const CANDIDATE = /(?:["'](?=[^\s"']{8,120}["'])|\n(?=\S{8,120}\r?(?:\n|$)))([^\s"']+)/g;
/** The record ids that agents and APIs generate, which are not secrets. */
const ID = /^[a-z]{2,8}_[A-Za-z\d]{12,}$|^sha\d+-|^[\da-f-]+$/;

const isSecret = (value: string): boolean =>
  looksLikePassword(value) ||
  (/^[\w+/=-]+$/.test(value) && looksRandom(value, 16) && !ID.test(value) && !isLocation(value));

export const findNearby: Finder = (text) => {
  const cues = [...text.matchAll(CUE)].map(({ index }) => index);
  let next = 0;
  return (cues.length > 0 ? [...text.matchAll(CANDIDATE)] : []).flatMap((candidate): Span[] => {
    while ((cues[next] ?? text.length) < candidate.index) next++;
    const cue = cues[next - 1];
    if (cue === undefined || candidate.index - cue > REACH.characters) return [];
    const isNear = text.slice(cue, candidate.index + 1).split("\n").length <= REACH.lines;
    return isNear && isSecret(candidate[1] ?? "") ? [lastGroupSpan(candidate)] : [];
  });
};
