// The addresses of OpenCode's web UI, which both versions serve.

import { stringToBase64 } from "uint8array-extras";

const base64Url = (text: string): string => stringToBase64(text, { urlSafe: true });

export const tabByServer = (url: string, id: string): string =>
  `${url}/server/${base64Url(url)}/session/${encodeURIComponent(id)}`;

export const tabByFolder = (url: string, id: string, directory: string): string =>
  `${url}/${base64Url(directory)}/session/${encodeURIComponent(id)}`;
