import useSWR from "swr";
import type { ChainView, StepView } from "../../src/console/types.ts";
import { Text } from "../ui/text.tsx";
import { chainPath } from "./use-chain.ts";
import { particularsOf } from "./wording.ts";

/** Each costs the service a read of its chain, so a list shows them for so many rows. */
export const MOST_PARTICULARS = 20;

/** How much and to whom, for a list that knows only which call it is. */
export function Particulars({ task, isStep }: { task: string; isStep(step: StepView): boolean }) {
  const step = useSWR<ChainView>(chainPath(task), { revalidateOnFocus: false }).data?.steps.findLast(isStep);
  const words = step && particularsOf(step);
  return words && <Text>{words}</Text>;
}
