// Release images, built in memory. They can be pushed to a registry or served by a mock.
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { expect } from "vitest";
import { call } from "./servers.ts";

const TYPES = {
  oci: {
    list: "application/vnd.oci.image.index.v1+json",
    manifest: "application/vnd.oci.image.manifest.v1+json",
    config: "application/vnd.oci.image.config.v1+json",
    layer: "application/vnd.oci.image.layer.v1.tar+gzip",
  },
  docker: {
    list: "application/vnd.docker.distribution.manifest.list.v2+json",
    manifest: "application/vnd.docker.distribution.manifest.v2+json",
    config: "application/vnd.docker.container.image.v1+json",
    layer: "application/vnd.docker.image.rootfs.diff.tar.gzip",
  },
};

export interface Content {
  mediaType: string;
  digest: string;
  bytes: Buffer;
  /** Present on manifests. */
  parts?: Content[];
}

function content(mediaType: string, value: object, parts?: Content[]): Content {
  const bytes = Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value, null, 1));
  return { mediaType, bytes, parts, digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}` };
}

const descriptor = ({ mediaType, digest, bytes }: Content) => ({ mediaType, digest, size: bytes.length });

export async function layer(files: Record<string, string | Buffer>): Promise<Buffer> {
  const archive = pack();
  for (const [name, text] of Object.entries(files)) archive.entry({ name }, text);
  archive.finalize();
  return gzipSync(await buffer(archive));
}

export function image(label: string | undefined, { format = "oci", layers = [] as Buffer[] } = {}): Content {
  const types = TYPES[format];
  const config = content(types.config, { config: { Labels: label ? { "io.openshift.release": label } : null } });
  const blobs = layers.map((bytes) => content(types.layer, bytes));
  const manifest = { mediaType: types.manifest, config: descriptor(config), layers: blobs.map(descriptor) };
  return content(types.manifest, { schemaVersion: 2, ...manifest }, [config, ...blobs]);
}

export function manifestList(images: Content[], format = "oci"): Content {
  const manifests = images.map((one) => ({ ...descriptor(one), platform: { os: "linux", architecture: "amd64" } }));
  return content(TYPES[format].list, { schemaVersion: 2, mediaType: TYPES[format].list, manifests }, images);
}

export async function push(host: string, repository: string, item: Content, tag = item.digest): Promise<void> {
  const root = `https://${host}/v2/${repository}`;
  for (const part of item.parts ?? []) await push(host, repository, part);
  const url = item.parts
    ? `${root}/manifests/${tag}`
    : `${(await call("POST", `${root}/blobs/uploads/`)).headers.location}&digest=${item.digest}`;
  expect((await call("PUT", url, item.bytes, item.mediaType)).statusCode).toBe(201);
}

/** A mock's handler that serves an image under any tag. */
export function serving(item: Content) {
  return ({ url }, response) => response.end((item.parts.find(({ digest }) => url.endsWith(digest)) ?? item).bytes);
}
