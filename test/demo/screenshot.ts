// Draws a picture that looks like a screenshot of a web page.
import { crc32, deflateSync } from "node:zlib";

function chunk(type: string, data: Buffer): Buffer {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  whole.writeUInt32BE(data.length);
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
  return whole;
}

/** Returns a PNG as base64. `grain` is the share of rows that get noise, as a photo has, which makes the file larger. */
export function screenshot(seed: number, { width = 960, height = 540, grain = 0 } = {}): string {
  const stride = 1 + 3 * width;
  const pixels = Buffer.alloc(stride * height);
  function box(left: number, top: number, across: number, down: number, colour: string): void {
    const [x, y] = [Math.round(left * width), Math.round(top * height)];
    for (let row = y; row < y + down * height && row < height; row++)
      pixels.fill(colour, row * stride + 1 + 3 * x, row * stride + 1 + 3 * Math.floor(x + across * width), "hex");
  }
  box(0, 0, 1, 1, "f4f5f7");
  box(0, 0, 1, 0.1, "1f2a44");
  box(0.03, 0.035, 0.12, 0.03, "ffffff");
  for (let card = 0; card < 8; card++) {
    const [left, top] = [0.04 + (card % 4) * 0.235, 0.17 + Math.floor(card / 4) * 0.41];
    box(left, top, 0.21, 0.36, "ffffff");
    box(left, top, 0.21, 0.2, ["f2c6a0", "a9d3c5", "b7c3ee", "efb5c3", "e8dc9c"][(seed + card) % 5] ?? "");
    box(left + 0.015, top + 0.23, 0.08 + ((seed * (card + 3)) % 10) / 100, 0.022, "39425a");
    box(left + 0.015, top + 0.29, 0.07, 0.045, "2563eb");
  }
  let noise = seed + 1;
  for (let at = 0; at < Math.floor(grain * height) * stride; at++)
    if (at % stride) pixels[at] = (pixels[at] ?? 0) ^ ((noise = (noise * 48_271) % 2_147_483_647) & 7);

  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const chunks = [chunk("IHDR", header), chunk("IDAT", deflateSync(pixels)), chunk("IEND", Buffer.alloc(0))];
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...chunks]).toString("base64");
}
