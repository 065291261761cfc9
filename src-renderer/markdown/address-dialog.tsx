import { useQuery } from "../client/query";
import { Dialog } from "../ui/dialog";
import { Loaded } from "../ui/states";
import { VirtualList } from "../ui/virtual-list";

export default function AddressDialog({
  sessionId,
  url,
  onClose,
}: {
  sessionId: string;
  url: string;
  onClose: () => void;
}) {
  const contents = useQuery("url.read", { sessionId, url });
  return (
    <Dialog title={url} description="As the model reads it." size="lg" flush onClose={onClose}>
      <Loaded query={contents}>
        {(text) => (
          <VirtualList items={text.split("\n")} tabIndex={0} className="px-4 py-3 font-mono text-sm">
            {(line, index) => (
              <div key={index} className="min-h-lh wrap-anywhere whitespace-pre-wrap">
                {line}
              </div>
            )}
          </VirtualList>
        )}
      </Loaded>
    </Dialog>
  );
}
