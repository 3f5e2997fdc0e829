import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Dialog } from "../ui/dialog";

/**
 * A picture that is loaded only when it comes near the view, and that a click enlarges. `loading="lazy"` does nothing
 * for a data URL.
 */
export function Picture({ url, name }: { url: string; name: string }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const [isNear, setIsNear] = useState(false);
  const [isEnlarged, setIsEnlarged] = useState(false);
  /** Known once the picture has loaded. */
  const [maxHeight, setMaxHeight] = useState<string>();
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setIsNear(!!entries.at(-1)?.isIntersecting), {
      root: box.current?.closest(".transcript"),
      rootMargin: "50% 0px",
    });
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <div class="picture" ref={box} style={{ maxHeight }}>
      {isNear && (
        <button type="button" title="Enlarge" onClick={() => setIsEnlarged(true)}>
          <img
            src={url}
            alt={`Attached: ${name}`}
            decoding="async"
            onLoad={({ currentTarget }) => setMaxHeight(`${currentTarget.naturalHeight + 2}px`)}
          />
        </button>
      )}
      {isEnlarged && (
        <Dialog wide title={`Attached: ${name}`} onClose={() => setIsEnlarged(false)}>
          <img src={url} alt="" />
        </Dialog>
      )}
    </div>
  );
}
