import { Layers, ShieldCheck } from "lucide-react";
import { lazy } from "react";
import type { WindowFeature } from "../feature";
import { ProblemsBanner, TrustBanner } from "./banners";
import { MovedBanner } from "./moved-banner";
import { reviewTrust } from "./review-trust";

export const workspaceFeature: WindowFeature = {
  sideTabs: [{ name: "Context", icon: Layers, Pane: lazy(() => import("./context-pane")) }],
  banners: [MovedBanner, ProblemsBanner, TrustBanner],
  actions: [
    {
      id: "trust",
      label: "Review trust in this folder…",
      icon: ShieldCheck,
      when: (place) => place !== undefined,
      run: (place) => place && reviewTrust(place.folder),
    },
  ],
};
