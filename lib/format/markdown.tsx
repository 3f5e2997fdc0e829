// Renders Markdown as vnodes. Nothing in the text can become markup, load a resource, or link to an unsafe scheme.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChild, JSX } from "preact";

export type CodeRenderer = (code: string, language: string) => JSX.Element;

/** Longer text is shown unformatted, because the lexer is slow on long runs of some characters. */
const MAX_MARKDOWN_LENGTH = 60_000;

export function safeHref(href: string): string | undefined {
  const url = URL.canParse(href) ? new URL(href) : undefined;
  return url && ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : undefined;
}

const NAMED = new Map(
  Object.entries({
    amp: "&",
    lt: "<",
    gt: ">",
    quot: '"',
    apos: "'",
    nbsp: "\u00a0",
    copy: "©",
    mdash: "—",
    ndash: "–",
    hellip: "…",
    rarr: "→",
    larr: "←",
    times: "×",
  }),
);

/** An entity that is not known stays as it was written. */
function decoded(text: string): string {
  return text.replace(
    /&(?:#(\d{1,6})|#x([\da-f]{1,5})|(\w{2,6}));/gi,
    (whole, decimal?: string, hex?: string, name = "") =>
      decimal || hex ? String.fromCodePoint(Number(decimal ?? `0x${hex}`)) : (NAMED.get(name) ?? whole),
  );
}

const isBuiltIn = (token: Token): token is MarkedToken => token.type !== undefined;

function link(href: string, children: ComponentChild, raw: string): ComponentChild {
  const safe = safeHref(decoded(href));
  return safe ? (
    <a href={safe} title={safe} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    raw
  );
}

function render(tokens: Token[] | undefined, code: CodeRenderer): ComponentChild[] {
  const inner = (token: { tokens?: Token[] }): ComponentChild[] => render(token.tokens, code);
  const align = (cell: Tokens.TableCell): { textAlign: string } => ({ textAlign: cell.align ?? "left" });
  return (tokens ?? []).filter(isBuiltIn).map((token): ComponentChild => {
    switch (token.type) {
      case "paragraph":
        return <p dir="auto">{inner(token)}</p>;
      case "heading":
        // Not h1 to h6: an answer's headings would break the outline of the page.
        return (
          <p dir="auto" class={`heading depth-${token.depth}`}>
            {inner(token)}
          </p>
        );
      case "code":
        return code(token.text, token.lang?.split(/\s/)[0] ?? "");
      case "blockquote":
        return <blockquote dir="auto">{inner(token)}</blockquote>;
      case "list": {
        const items = token.items.map((item, i) => <li key={i}>{inner(item)}</li>);
        return token.ordered ? (
          <ol dir="auto" start={token.start || 1}>
            {items}
          </ol>
        ) : (
          <ul dir="auto">{items}</ul>
        );
      }
      case "checkbox":
        return token.checked ? "☑ " : "☐ ";
      case "table":
        return (
          <table>
            <thead>
              <tr>
                {token.header.map((cell, i) =>
                  cell.text ? (
                    <th key={i} style={align(cell)}>
                      {inner(cell)}
                    </th>
                  ) : (
                    <td key={i} />
                  ),
                )}
              </tr>
            </thead>
            <tbody>
              {token.rows.map((row, r) => (
                <tr key={r}>
                  {row.map((cell, i) => (
                    <td key={i} style={align(cell)}>
                      {inner(cell)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        );
      case "hr":
        return <hr />;
      case "strong":
        return <strong>{inner(token)}</strong>;
      case "em":
        return <em>{inner(token)}</em>;
      case "del":
        return <del>{inner(token)}</del>;
      case "codespan":
        return <code>{token.text}</code>;
      case "br":
        return "\n";
      case "link":
        return link(token.href, token.text.includes("](") ? token.text : inner(token), token.raw);
      case "image":
        return link(token.href, `[image: ${token.text || token.href}]`, token.raw);
      case "text":
        return token.tokens ? inner(token) : decoded(token.text);
      case "escape":
        return token.text;
      case "html":
        return token.block ? <p>{token.raw.trimEnd()}</p> : token.raw;
      default:
        return token.raw.trim() ? <p>{token.raw}</p> : null;
    }
  });
}

export function isTooSlow(text: string): boolean {
  if (text.length > MAX_MARKDOWN_LENGTH) return true;
  return text
    .split(/\n\s*\n/)
    .some((block) => block.length > 2000 && !block.includes("```") && (block.match(/[*_~[>]/g)?.length ?? 0) > 1000);
}

export function markdown(text: string, code: CodeRenderer): JSX.Element {
  try {
    if (!isTooSlow(text)) return <div class="markdown">{render(Lexer.lex(text, { gfm: true }), code)}</div>;
  } catch {
    // Nested too deeply for the lexer.
  }
  return (
    <div class="markdown">
      <p>{text}</p>
    </div>
  );
}
