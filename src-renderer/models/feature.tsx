import { Plug } from "lucide-react";
import { lazy } from "react";
import { focusComposer } from "../client/drafts";
import type { Place } from "../client/selection";
import type { WindowFeature } from "../feature";
import { ModelControl } from "./model-control";
import { openConnect } from "./open-connect";
import { useModel } from "./use-model";

const Connect = lazy(() => import("./connect"));

/** Stays until a default model has been chosen, and comes back if that can no longer be used. */
function FirstRun({ folder }: Place) {
  const model = useModel("@default", folder);
  if (!model || ("ref" in model && model.chosen)) return null;
  return (
    <section aria-label="Connect a model" className="card flex w-full flex-col gap-3 p-4">
      <h3 className="text-prose font-semibold">Connect a model</h3>
      <Connect onDone={focusComposer} />
    </section>
  );
}

export const modelsFeature: WindowFeature = {
  composerControls: [ModelControl],
  welcome: [FirstRun],
  actions: [{ id: "connectModel", label: "Connect a model…", icon: Plug, run: () => openConnect() }],
};
