import { mkdirSync, writeFileSync } from "node:fs";

const folder = "test-results/screens";
const widths = [900, 1600];
const themes = ["light", "dark"];

/**
 * Writes the view as <name>-<light|dark>-<900|1600>.png, and all four on one sheet as sheets/<name>.png.
 * `arrange()` runs after each change of width, for what a resize closes or scrolls away.
 */
export async function takePictures({ page, resize }, name, arrange) {
  const size = await page.evaluate(() => [innerWidth, innerHeight]);
  const pictures = [];
  for (const width of widths) {
    await resize(width);
    await arrange?.();
    for (const colorScheme of themes) {
      await page.emulateMedia({ colorScheme });
      // Diagrams and terminals are drawn again for a new theme or size, and nothing says when they are done.
      await page.waitForTimeout(200);
      const path = `${folder}/${name}-${colorScheme}-${width}.png`;
      pictures.push((await page.screenshot({ path, animations: "disabled" })).toString("base64"));
    }
  }
  await page.emulateMedia({ colorScheme: null });
  await resize(...size);
  mkdirSync(`${folder}/sheets`, { recursive: true });
  writeFileSync(`${folder}/sheets/${name}.png`, await page.evaluate(joinPictures, pictures), "base64");
}

/** Runs in the page, which has a canvas. A row for each theme, a column for each width. */
async function joinPictures(pictures) {
  const decode = (picture) => createImageBitmap(new Blob([Uint8Array.fromBase64(picture)]));
  const images = await Promise.all(pictures.map(decode));
  const [left, top] = [images[0].width + 12, images[0].height + 12];
  const canvas = new OffscreenCanvas(left + images[2].width, top + images[0].height);
  const pen = canvas.getContext("2d");
  pen.fillStyle = "gray";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  for (const [index, image] of images.entries()) pen.drawImage(image, index < 2 ? 0 : left, index % 2 ? top : 0);
  return (await (await canvas.convertToBlob()).bytes()).toBase64();
}
