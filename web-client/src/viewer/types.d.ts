// The types of `paintwire/viewer`, with <paintwire-view> for React's JSX. Only a declaration file
// may extend a module that is not installed.
import type { Fit, Hit, PaintwireView, WheelAction } from "./index.js";

export * from "./index.js";

interface PaintwireViewProps {
  src?: string;
  token?: PaintwireView["token"];
  controls?: boolean;
  locked?: boolean;
  wheel?: WheelAction;
  fit?: Fit;
  quality?: "auto" | "lossless";
  onviewchange?: (event: Event) => void;
  onstatechange?: (event: Event) => void;
  onscenestatechange?: (event: Event) => void;
  onhit?: (event: CustomEvent<Hit>) => void;
}

declare module "react" {
  /** @ts-ignore These names are unknown where React is absent. */
  type PaintwireViewAttributes = DetailedHTMLProps<HTMLAttributes<PaintwireView>, PaintwireView>;

  namespace JSX {
    interface IntrinsicElements {
      "paintwire-view": PaintwireViewAttributes & PaintwireViewProps;
    }
  }
}
