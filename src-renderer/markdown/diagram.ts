import { useEffect, useState } from "react";
import { messageOf, shorten } from "#shared/text";
import { useDark } from "../ui/theme";

/** A picture rather than markup: an SVG shown as an image runs no script, follows no link and loads nothing. */
type Diagram = { url: string; width: number; height: number } | { error: string };

/** Layout runs in the page, so a larger diagram would freeze it. */
const longestSource = 20_000;
const keptDiagrams = 50;

/** Rows leave and rejoin the page as the chat scrolls. */
const drawn = new Map<string, Diagram>();
let drawings = 0;

const axisParts = ["Title", "Label", "Tick", "Line"];

function palette(dark: boolean) {
  const [fill, border, text, line, ground, inset] = dark
    ? ["#23233a", "#6a69c9", "#e7e8ec", "#9295a1", "#141518", "#1f2025"]
    : ["#f1f1fd", "#a3a1ec", "#1b1c21", "#636672", "#ffffff", "#f7f7f9"];
  return {
    darkMode: dark,
    fontSize: "13px",
    background: ground,
    edgeLabelBackground: ground,
    primaryColor: fill,
    primaryBorderColor: border,
    primaryTextColor: text,
    lineColor: line,
    noteBkgColor: inset,
    noteBorderColor: line,
    noteTextColor: text,
    clusterBkg: inset,
    clusterBorder: line,
    xyChart: {
      ...Object.fromEntries(axisParts.flatMap((part) => ["x", "y"].map((axis) => [`${axis}Axis${part}Color`, line]))),
      backgroundColor: "transparent",
      titleColor: text,
      plotColorPalette: [border, text, line].join(),
    },
  };
}

async function draw(source: string, dark: boolean): Promise<Diagram> {
  if (source.length > longestSource) return { error: `It is longer than ${longestSource} characters.` };
  try {
    const { default: mermaid } = await import("mermaid");
    const fixed = {
      securityLevel: "strict",
      startOnLoad: false,
      suppressErrorRendering: true,
      htmlLabels: false,
      themeCSS: "",
    } as const;
    mermaid.initialize({
      ...fixed,
      secure: ["secure", "maxTextSize", "maxEdges", ...Object.keys(fixed)],
      theme: "base",
      // Mermaid's own spacing suits a page, and would shrink the words of a diagram that has to fit the chat.
      fontSize: 13,
      flowchart: { minNodeWidth: 0, rankSpacing: 32, nodeSpacing: 32 },
      sequence: { mirrorActors: false, width: 110, height: 36 },
      themeVariables: palette(dark),
      // An image cannot use the page's fonts.
      fontFamily: "system-ui, sans-serif",
    });
    const { svg } = await mermaid.render(`diagram-${drawings++}`, source);
    // Mermaid writes HTML syntax, and an image needs XML.
    const root = new DOMParser().parseFromString(svg, "text/html").querySelector("svg");
    if (!root) return { error: "It is empty." };
    const { width, height } = root.viewBox.baseVal;
    return {
      url: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(root))}`,
      width,
      height,
    };
  } catch (error) {
    return { error: shorten(messageOf(error), 500) };
  }
}

export function useDiagram(source: string): Diagram | undefined {
  const dark = useDark();
  const key = `${dark}\n${source}`;
  const [diagram, setDiagram] = useState(drawn.get(key));
  useEffect(() => {
    let wanted = true;
    async function show() {
      const result = drawn.get(key) ?? (await draw(source, dark));
      if (drawn.size >= keptDiagrams) drawn.clear();
      drawn.set(key, result);
      if (wanted) setDiagram(result);
    }
    void show();
    return () => void (wanted = false);
  }, [key, source, dark]);
  return diagram;
}
