import { memo } from "react";
import type { Image } from "#shared/content";
import { enlarge } from "../ui/enlarge";

/** A small picture that opens to its full size. */
export const Thumbnail = memo(function Thumbnail({ image }: { image: Image }) {
  const url = `data:${image.mediaType};base64,${image.data}`;
  return (
    <button
      type="button"
      onClick={() => enlarge("Image", <img src={url} alt="" />)}
      className="cursor-zoom-in overflow-hidden rounded-md border border-line-strong"
    >
      <img src={url} alt="Attached image" className="h-16 max-w-48 min-w-16 object-cover" />
    </button>
  );
});
