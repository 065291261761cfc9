import { NodeHtmlMarkdown } from "node-html-markdown";
import { serveCalls } from "#main/async/worker-calls";

const converter = {
  toMarkdown(html: string, base: string): string {
    const linked = html.replace(/\b(href|src)="([^"]*)"/gi, (whole, name: string, target: string) => {
      const url = URL.parse(target, base);
      return url ? `${name}="${url.href}"` : whole;
    });
    const ignore = ["head", "nav", "footer", "script", "style", "noscript", "svg", "template", "button"];
    return NodeHtmlMarkdown.translate(linked.replace(/<!doctype[^>]{0,200}>/i, ""), {
      ignore,
      maxConsecutiveNewlines: 2,
    });
  },
};

export type Converter = typeof converter;
serveCalls(converter);
