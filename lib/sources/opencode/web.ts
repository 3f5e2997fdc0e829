// The addresses of OpenCode's web UI, which both versions serve.

const base64Url = (text: string): string =>
  btoa(String.fromCharCode(...new TextEncoder().encode(text)))
    .replace(/=+$/, "")
    .replaceAll("+", "-")
    .replaceAll("/", "_");

export const tabByServer = (url: string, id: string): string =>
  `${url}/server/${base64Url(url)}/session/${encodeURIComponent(id)}`;

export const tabByFolder = (url: string, id: string, directory: string): string =>
  `${url}/${base64Url(directory)}/session/${encodeURIComponent(id)}`;
