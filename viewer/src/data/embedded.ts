// Unpacks the data that a page holds as gzip in base64.

import type { CodeDocument, Column, ProfileDocument } from "./document";

function unpack(id: string): Response {
  const element = document.getElementById(id);
  if (!element?.textContent) throw new Error(`its ${id} data is missing`);
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Response(bytes).body;
  return new Response(stream?.pipeThrough(new DecompressionStream("gzip")));
}

export class Columns {
  constructor(private readonly bytes: Uint8Array) {}

  integers(column: Column): Int32Array {
    return this.read(column, new Int32Array(column.length));
  }

  amounts(column: Column): Float64Array {
    return this.read(column, new Float64Array(column.length));
  }

  private read<List extends Int32Array | Float64Array>(column: Column, values: List): List {
    const { offset, length, width, base } = column;
    values.fill(base);
    for (let rank = 0; rank < width; rank++) {
      const plane = this.bytes.subarray(offset + rank * length);
      const weight = 256 ** rank;
      for (let row = 0; row < length; row++) values[row] += plane[row] * weight;
    }
    return values;
  }
}

export async function unpackProfile(): Promise<[ProfileDocument, Columns]> {
  const [profile, bytes] = await Promise.all([
    unpack("profile").json(),
    unpack("columns").arrayBuffer(),
  ]);
  return [profile, new Columns(new Uint8Array(bytes))];
}

let code: Promise<CodeDocument> | undefined;

/** Waits until a view asks, so that it does not delay the first picture. */
export function unpackCode(): Promise<CodeDocument> {
  code ??= unpack("code").json();
  return code;
}
